// Package cli is the command line: flags and printing, and nothing else.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/internal/parallel"
	"github.com/scenebatch/scenebatch/pipeline"
)

// The exit codes.
const (
	exitFailed      = 1
	exitUsage       = 2
	exitCheckFailed = 3
)

// exitError gives an error an exit code other than exitFailed.
type exitError struct {
	error
	code int
}

func (e exitError) Unwrap() error { return e.error }

func usageError(format string, args ...any) error {
	return exitError{fmt.Errorf(format, args...), exitUsage}
}

func checkFailed(err error) error { return exitError{err, exitCheckFailed} }

// errReported is a failure that a command has already printed, as part of its result.
var errReported = errors.New("reported")

func commands() []*cli.Command {
	return []*cli.Command{
		optimizeCommand(),
		batchCommand(),
		statsCommand(),
		verifyCommand(),
		inspectCommand(),
		importCommand(),
		processCommand(),
		completionCommand(),
	}
}

// Main runs the command that os.Args names, and returns the exit code.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	customizeHelp()
	return run(ctx, newApp(), os.Args)
}

func run(ctx context.Context, app *cli.App, args []string) int {
	var inputs []string
	for _, command := range app.Commands {
		command.Before = func(c *cli.Context) error {
			inputs = c.Args().Slice()
			tuneHeap(inputs)
			return nil
		}
	}
	err := parallel.Catch(func() error { return app.RunContext(ctx, flagsFirst(app, args)) })
	if err == nil {
		return 0
	}
	if errors.Is(err, context.Canceled) {
		err = errors.New("interrupted; the previous output is as it was")
	}
	if errors.As(err, new(*parallel.PanicError)) {
		err = naming(inputs, err)
	}
	if !errors.Is(err, errReported) {
		printFailure(args, err)
	}
	if exit, ok := errors.AsType[exitError](err); ok {
		return exit.code
	}
	if errors.As(err, new(*pipeline.SizeError)) || errors.As(err, new(*pipeline.VerifyError)) {
		return exitCheckFailed
	}
	return exitFailed
}

// naming puts the inputs before an error that does not start with one.
func naming(inputs []string, err error) error {
	named := func(input string) bool { return strings.HasPrefix(err.Error(), input+": ") }
	if len(inputs) == 0 || slices.ContainsFunc(inputs, named) {
		return err
	}
	return fmt.Errorf("%s: %w", someOf(inputs), err)
}

func newApp() *cli.App {
	wrongUsage := func(c *cli.Context, err error, _ bool) error {
		return usageError("%w; see `%s %s`", err, c.Command.HelpName, helpFlagOf(c.Command))
	}
	app := &cli.App{
		Name:     "scenebatch",
		HelpName: "scenebatch",
		Usage:    "make 3D levels cheaper to download, hold and draw, and check that they look the same",
		Description: `Start with the first of these. A command's --help has more examples and its common
options, and --help-all has the rest.

   scenebatch optimize level.glb -o out.glb --verify
   scenebatch batch level.glb -o out.glb --verify
   scenebatch stats level.glb out.glb --html report.html
   scenebatch import model.obj -o assets/model/

Exit codes: 0 done, 1 bad input or failure, 2 wrong usage, 3 a check failed.`,
		Version:  version(),
		Commands: commands(),
		Action: func(c *cli.Context) error {
			if !c.Args().Present() {
				return exitError{errors.Join(errReported, cli.ShowAppHelp(c)), exitUsage}
			}
			return usageError("there is no command %q; see `scenebatch --help`", c.Args().First())
		},
		OnUsageError:              wrongUsage,
		ExitErrHandler:            func(*cli.Context, error) {},
		DisableSliceFlagSeparator: true, // a pattern may hold commas
	}
	for _, command := range app.Commands {
		command.OnUsageError, command.HideHelpCommand = wrongUsage, true
		command.Flags = append(command.Flags,
			boolFlag("json", "print the result as JSON, and nothing else on standard output"),
			boolFlag("quiet", "print only warnings and errors", "q"),
			&cli.IntFlag{
				Name: "jobs", Aliases: []string{"j"}, Usage: "use `N` cores; the result is the same",
				DefaultText: "all", Action: setJobs,
			},
		)
		addHelpAll(command)
	}
	return app
}

func setJobs(_ *cli.Context, jobs int) error {
	const most = 1024
	if jobs < 1 {
		return usageError("--jobs must be at least 1, not %d", jobs)
	}
	runtime.GOMAXPROCS(min(jobs, most))
	return nil
}

// version is the tag or commit that the Go tool recorded.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
