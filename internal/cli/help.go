package cli

import (
	"io"
	"regexp"
	"slices"

	"github.com/urfave/cli/v2"
)

const helpAll = "help-all"

// commonFlags are what --help lists of a command with many options, in order. --help-all lists every one.
var commonFlags = map[string][]string{
	"optimize": {
		"output", "target", "verify", "keep", "merge", "skip", "texture-quality", "lod", "html", "dry-run",
	},
	"batch": {
		"output", "target", "verify", "keep", "merge", "size-limit", "compress", "html", "dry-run", "explain",
	},
	"stats":   {"target", "views", "html", "format", "max-draws", "max-triangles", "max-size"},
	"verify":  {"pictures", "save", "target", "compress", "merge"},
	"import":  {"output", "format", "bake", "verify", "compress", "textures"},
	"process": {"output", "init", "watch", "force", "target", "compress", "textures"},
}

const briefHelpTemplate = `NAME:
   {{template "helpNameTemplate" .}}

USAGE:
   {{template "usageTemplate" .}}

DESCRIPTION:
   {{template "descriptionTemplate" .}}

COMMON OPTIONS:{{range .Flags}}
   {{.}}{{end}}
`

// customizeHelp sets the hooks of package cli, which has them only as globals.
func customizeHelp() {
	describe := cli.FlagStringer
	repetition := regexp.MustCompile(` \[ --[^\t]* \]\t`)
	cli.FlagStringer = func(flag cli.Flag) string {
		text := describe(flag)
		if repetition.MatchString(text) {
			return repetition.ReplaceAllString(text, "\t") + " (repeatable)"
		}
		return text
	}
	cli.HelpPrinter = func(w io.Writer, template string, data any) {
		if command, ok := data.(*cli.Command); ok && commonFlags[command.Name] != nil {
			template = briefHelpTemplate
			data = withCommonFlags(*command)
		}
		cli.HelpPrinterCustom(w, template, data, nil)
	}
}

func withCommonFlags(command cli.Command) *cli.Command {
	var flags []cli.Flag
	for _, name := range slices.Concat(commonFlags[command.Name], []string{helpAll}) {
		flags = append(flags, findFlag(&command, name))
	}
	command.Flags = flags
	return &command
}

// addHelpAll gives a command the flag that lists all its options. It is hidden where --help does that already.
func addHelpAll(command *cli.Command) {
	command.Flags = append(command.Flags, &cli.BoolFlag{
		Name: helpAll, Usage: "list all options", DisableDefaultText: true, Hidden: commonFlags[command.Name] == nil,
	})
	action := command.Action
	command.Action = func(c *cli.Context) error {
		if !c.Bool(helpAll) {
			return action(c)
		}
		cli.HelpPrinterCustom(c.App.Writer, cli.CommandHelpTemplate, c.Command, nil)
		return nil
	}
}

// helpFlagOf returns the flag that lists every option of a command.
func helpFlagOf(command *cli.Command) string {
	if commonFlags[command.Name] == nil {
		return "--help"
	}
	return "--" + helpAll
}
