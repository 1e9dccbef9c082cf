package process

import (
	"fmt"
	"slices"

	"github.com/scenebatch/scenebatch/diag"
)

// The IDs of messages about rules.
const (
	unmatchedID = "rule-unmatched"
	wrongTypeID = "rule-wrong-type"
)

// unusedRules reports the rules that selected nothing, or nothing that one of their steps takes.
func (r *run) unusedRules() (messages []diag.Message) {
	rules, found := slices.Clone(r.settings.rules), map[*rule]typeSet{}
	for _, s := range r.tree.sources {
		for i, rule := range s.rules {
			if s.record == nil {
				found[rule] = ^typeSet(0) // Nobody knows what a source that failed holds.
				continue
			}
			found[rule] |= s.record.Selected[i]
			if rule.sidecar {
				rules = append(rules, rule)
			}
		}
	}
	for _, rule := range rules {
		message := diag.Message{File: rule.file, Object: rule.String()}
		idle := slices.IndexFunc(rule.steps, func(step *Step) bool { return found[rule]&bitOf(step.Takes) == 0 })
		switch {
		case (r.tree.partial || len(r.tree.outages) > 0) && !rule.sidecar:
			continue
		case found[rule] == 0:
			message.ID, message.Text = unmatchedID, "it matches nothing"
			message.Remedy = "check the path, and the labels and names in the source's manifest.json"
		case idle >= 0:
			message.ID = wrongTypeID
			message.Text = fmt.Sprintf("the step %q takes the type %s, and the rule matches only %s",
				rule.steps[idle].Name, rule.steps[idle].Takes, found[rule])
		default:
			continue
		}
		messages = append(messages, message)
	}
	return messages
}
