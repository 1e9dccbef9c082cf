package pipeline

import "github.com/scenebatch/scenebatch/internal/pass"

// AddPass puts a pass at the end of the list.
func (o *Options) AddPass(p pass.Pass) { o.testPasses = append(o.testPasses, p) }
