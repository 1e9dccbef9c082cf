package cli

import (
	"encoding"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/scenebatch/scenebatch/bundle"
	"github.com/scenebatch/scenebatch/internal/enum"
	"github.com/scenebatch/scenebatch/internal/meshprep"
	"github.com/scenebatch/scenebatch/internal/settings"
	"github.com/scenebatch/scenebatch/pipeline"
)

// optionFlags returns --config, and a flag for each setting in some sections of [pipeline.Options].
// A setting's own name stands for it alone.
func optionFlags(sections ...string) []cli.Flag {
	flags := []cli.Flag{&cli.StringFlag{
		Name: "config", TakesFile: true,
		Usage: "read settings from `FILE` (default: " + settings.Name + " beside the input)",
	}}
	for setting := range settings.Of(new(pipeline.Options)) {
		if !slices.Contains(sections, setting.Section) && !slices.Contains(sections, setting.Name) {
			continue
		}
		usage := setting.Help
		if before, rest, found := strings.Cut(usage, "'"); found && setting.Value.Kind() != reflect.Bool {
			usage = before + "`" + strings.Replace(rest, "'", "`", 1) // a struct tag cannot hold the backquotes
		}
		flags = append(flags, flagOf(setting, usage))
	}
	return flags
}

func flagOf(setting settings.Setting, usage string) cli.Flag {
	switch setting.Value.Kind() {
	case reflect.Bool:
		return &cli.BoolFlag{Name: setting.Name, Category: setting.Section, Usage: usage, DisableDefaultText: true}
	case reflect.Slice:
		return &cli.StringSliceFlag{Name: setting.Name, Category: setting.Section, Usage: usage, KeepSpace: true}
	}
	return &cli.StringFlag{Name: setting.Name, Category: setting.Section, Usage: usage, TakesFile: setting.IsPath}
}

// readOptions returns the flags over the settings file of a folder over the defaults.
// It passes over own: flags of the command that only share a setting's name.
func readOptions(c *cli.Context, folder string, own ...string) (options pipeline.Options, err error) {
	path := c.String("config")
	if !c.IsSet("config") {
		path = settings.Find(folder)
	}
	if path != "" {
		options, err = pipeline.ReadSettings(path)
		if err != nil {
			return options, err
		}
	}
	if path != "" && !c.IsSet("config") {
		if err := checkFoundSettings(c, &options, path, own); err != nil {
			return options, err
		}
	}
	err = applyFlags(c, &options, own...)
	return options, err
}

// checkFoundSettings checks what the command takes from a settings file that the user has not named.
func checkFoundSettings(c *cli.Context, options *pipeline.Options, path string, own []string) error {
	for setting := range settings.Of(options) {
		named := func(flag cli.Flag) bool { return flag.Names()[0] == setting.Name }
		used := slices.ContainsFunc(c.Command.Flags, named)
		if used && !c.IsSet(setting.Name) && !slices.Contains(own, setting.Name) {
			if err := setting.CheckFound(path); err != nil {
				return err
			}
		}
	}
	return nil
}

// applyFlags puts the flags over options.
func applyFlags(c *cli.Context, options *pipeline.Options, own ...string) error {
	given := c.LocalFlagNames() // asking for each flag in turn takes a sixth of a tiny model's time
	for setting := range settings.Of(options) {
		if !slices.Contains(given, setting.Name) || slices.Contains(own, setting.Name) {
			continue
		}
		if err := applyFlag(c, setting); err != nil {
			return usageError("--%s: %w", setting.Name, err)
		}
		settings.NoteIfOff(options, setting)
	}
	if err := options.Validate(); err != nil {
		return exitError{err, exitUsage}
	}
	return checkOverridden(c.Command.Name, given, options)
}

// checkForm refuses a flag that has no effect on an output form. The same key
// of a settings file is passed over, since one file serves several outputs.
func checkForm(c *cli.Context, options *pipeline.Options, form bundle.Form) error {
	given := c.LocalFlagNames()
	for setting := range settings.Of(options) {
		if !setting.AppliesTo(string(form)) && slices.Contains(given, setting.Name) {
			return usageError("--%s has no effect on %s output; it is for %s",
				setting.Name, form, strings.Join(setting.Forms, ", "))
		}
	}
	return nil
}

// checkOverridden refuses a flag that another option leaves without effect.
func checkOverridden(command string, given []string, options *pipeline.Options) error {
	byDefault := func(pass string) bool {
		isPass := func(skipped string) bool { return enum.Is(skipped, pass) }
		return command == "optimize" && !slices.ContainsFunc(options.Skip, isPass)
	}
	encodes := options.Textures.Encodes() || options.Textures == "" && byDefault("textures")
	packs := options.MergeMaterials == "atlas" || options.MergeMaterials == "" && byDefault("materials")
	for _, flag := range given {
		switch {
		case (flag == "view-count" || flag == "seed") && !options.Sampled():
			return usageError("--%s is for sampled views, and has no effect with --views", flag)
		case flag == "tangent-weights" && options.Tangents == meshprep.NoTangents:
			return usageError("--tangent-weights has no effect with --tangents none")
		case flag == "atlas-size" && !packs:
			return usageError("--atlas-size has no effect without --merge-materials atlas")
		case flag == "texture-quality" && !encodes:
			return usageError("--texture-quality has no effect without --textures webp, core or ktx2")
		}
	}
	return nil
}

// applyFlag adds to a list rather than replacing it: a --keep must not cancel those of the settings.
func applyFlag(c *cli.Context, setting settings.Setting) error {
	switch value := setting.Value; value.Kind() {
	case reflect.Bool:
		value.SetBool(c.Bool(setting.Name))
	case reflect.Slice:
		texts := c.StringSlice(setting.Name)
		if setting.Commas {
			texts = strings.Split(strings.Join(texts, ","), ",")
		}
		for _, text := range texts {
			element := reflect.New(value.Type().Elem()).Elem()
			if err := parse(element, text); err != nil {
				return err
			}
			value.Set(reflect.Append(value, element))
		}
	default:
		return parse(value, c.String(setting.Name))
	}
	return nil
}

func parse(value reflect.Value, text string) (err error) {
	if value.Kind() == reflect.Pointer {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	switch target := value.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return target.UnmarshalText([]byte(text))
	case interface{ Set(string) error }:
		return target.Set(text)
	case *string:
		*target = text
	case *int:
		*target, err = strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
	case *float64:
		*target, err = strconv.ParseFloat(text, 64)
		if err != nil {
			return fmt.Errorf("%q is not a number", text)
		}
	default:
		return fmt.Errorf("a %s cannot be given as a flag", value.Type())
	}
	return nil
}
