package cli

import (
	"embed"
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
)

//go:embed completion
var completionScripts embed.FS

var shells = []string{"bash", "zsh", "fish", "powershell"}

func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print the script that completes commands, flags and their values in a shell",
		UsageText: "scenebatch completion " + strings.Join(shells, "|"),
		Description: `Put the line for your shell into its startup file:

   source <(scenebatch completion bash)
   source <(scenebatch completion zsh)
   scenebatch completion fish | source
   scenebatch completion powershell | Out-String | Invoke-Expression`,
		Flags:  []cli.Flag{&cli.BoolFlag{Name: "words", Hidden: true}},
		Action: runCompletion,
	}
}

func runCompletion(c *cli.Context) error {
	if c.Bool("words") && c.NArg() > 0 {
		words := c.Args().Slice()
		typed := strings.TrimSpace(words[len(words)-1])
		for _, word := range candidates(c.App, words[:len(words)-1], typed) {
			if strings.HasPrefix(word, typed) {
				fmt.Println(word)
			}
		}
		return nil
	}
	script, err := completionScripts.ReadFile("completion/" + strings.ToLower(c.Args().First()))
	if err != nil || c.NArg() != 1 {
		return usageError("completion takes one of %s", strings.Join(shells, ", "))
	}
	_, err = os.Stdout.Write(script)
	return err
}

// candidates returns what may follow some words. None leaves the shell to offer files.
func candidates(app *cli.App, before []string, typed string) (words []string) {
	if len(before) == 0 {
		for _, command := range app.VisibleCommands() {
			words = append(words, command.Name)
		}
		return append(words, "--help", "--version")
	}
	switch command := app.Command(before[0]); {
	case command == nil:
		return nil
	case strings.HasPrefix(typed, "-"):
		for _, flag := range command.VisibleFlags() {
			words = append(words, "--"+flag.Names()[0])
		}
		slices.Sort(words)
		return slices.Compact(words)
	case command.Name == "completion":
		return shells
	}
	return valuesOf(before[len(before)-1])
}

// valuesOf asks a setting for its fixed values, by offering it none of them.
func valuesOf(flag string) []string {
	for setting := range settings.Of(new(pipeline.Options)) {
		if flag != "--"+setting.Name || setting.Value.Kind() != reflect.String {
			continue
		}
		if refusal, ok := errors.AsType[*enum.Error](parse(setting.Value, "?")); ok {
			return refusal.Values
		}
	}
	return nil
}
