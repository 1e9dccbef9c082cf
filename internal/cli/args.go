package cli

import (
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// optionalValue is a flag that may stand without its value, as --explain may.
type optionalValue struct{ *cli.StringFlag }

func boolFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

// flagsFirst moves a command's flags before its arguments, where the flag package needs them.
func flagsFirst(app *cli.App, args []string) []string {
	at := slices.IndexFunc(args[1:], func(arg string) bool { return !strings.HasPrefix(arg, "-") }) + 1
	if at == 0 || app.Command(args[at]) == nil {
		return args
	}
	command := app.Command(args[at])
	var (
		flags, positional []string
		undecided         = -1 // in flags: an optional value that may be the command's only argument
	)
	for rest := slices.Concat(args[1:at], args[at+1:]); len(rest) > 0; rest = rest[1:] {
		if rest[0] == "--" {
			positional = append(positional, rest[1:]...)
			break
		}
		if !isFlag(rest[0]) {
			positional = append(positional, rest[0])
			continue
		}
		flags = append(flags, rest[0])
		switch flag := findFlag(command, rest[0]).(type) {
		case optionalValue:
			flags = append(flags, "")
			if len(rest) > 1 && !isFlag(rest[1]) {
				undecided = len(flags) - 1
				flags[undecided] = rest[1]
				rest = rest[1:]
			}
		case cli.DocGenerationFlag:
			if flag.TakesValue() && len(rest) == 1 {
				return slices.Concat([]string{args[0], args[at]}, flags) // for the flag package to complain of
			} else if flag.TakesValue() {
				flags, rest = append(flags, rest[1]), rest[1:]
			}
		}
	}
	if undecided >= 0 && len(positional) == 0 {
		positional, flags[undecided] = []string{flags[undecided]}, ""
	}
	if slices.Contains(flags, "--"+helpAll) {
		return []string{args[0], args[at], "--" + helpAll}
	}
	if slices.Contains(flags, "--help") || slices.Contains(flags, "-h") {
		return []string{args[0], args[at], "--help"}
	}
	return slices.Concat([]string{args[0], args[at]}, flags, []string{"--"}, positional)
}

func isFlag(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

// findFlag returns nil for an unknown flag, and for one that has its value after a "=".
func findFlag(command *cli.Command, arg string) cli.Flag {
	for _, flag := range command.Flags {
		if slices.Contains(flag.Names(), strings.TrimLeft(arg, "-")) {
			return flag
		}
	}
	return nil
}
