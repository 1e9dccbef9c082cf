package settings

import (
	"cmp"
	"fmt"
	"iter"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/scenebatch/scenebatch/internal/confine"
)

// Setting is one field of a struct of options, as users meet it. It is made from the field's tags:
//
//	toml      its name, as a key and as a flag
//	help      the flag's text
//	section   which commands have it; a struct's tag holds for its fields
//	path      "read" or "written", if it names a file or folder
//	keywords  values that are no path
//	forms     the output forms that it applies to, if not all; a value with a method Forms says so itself
//	off       see [NoteIfOff]
//	commas    one flag may give several entries of a list
type Setting struct {
	Name, Section, Help    string
	IsPath, IsRead, Commas bool
	Forms                  []string
	Value                  reflect.Value // settable

	keywords []string
	offList  string
}

// Of iterates over the fields of a struct, and of those that it embeds, that users can set.
func Of[Options any](options *Options) iter.Seq[Setting] {
	return func(yield func(Setting) bool) { walkSettings(reflect.ValueOf(options).Elem(), "", yield) }
}

func walkSettings(options reflect.Value, section string, yield func(Setting) bool) bool {
	for field, value := range options.Fields() {
		section, more := cmp.Or(field.Tag.Get("section"), section), true
		if field.Anonymous {
			more = walkSettings(value, section, yield)
		} else if field.Tag.Get("help") != "" {
			more = yield(newSetting(field.Tag, section, value))
		}
		if !more {
			return false
		}
	}
	return true
}

func newSetting(tag reflect.StructTag, section string, value reflect.Value) Setting {
	list := func(key string) []string {
		return strings.FieldsFunc(tag.Get(key), func(r rune) bool { return r == ',' })
	}
	use, isPath := tag.Lookup("path")
	_, commas := tag.Lookup("commas")
	forms := list("forms")
	if chooser, ok := reflect.TypeAssert[interface{ Forms() []string }](value); ok {
		forms = chooser.Forms()
	}
	return Setting{
		Name: tag.Get("toml"), Section: section, Help: tag.Get("help"), IsPath: isPath, Commas: commas,
		Forms: forms, Value: value, IsRead: use == "read", keywords: list("keywords"),
		offList: tag.Get("off"),
	}
}

// AppliesTo reports whether the setting has any effect on an output of some form.
func (s Setting) AppliesTo(form string) bool {
	return len(s.Forms) == 0 || slices.Contains(s.Forms, form)
}

// element returns the setting that one entry of a list stands for.
func (s Setting) element(value reflect.Value) Setting {
	s.Value = value
	return s
}

func (s Setting) namesFile() bool {
	if !s.IsPath || s.Value.Kind() != reflect.String || s.Value.String() == "" {
		return false
	}
	return !slices.Contains(s.keywords, strings.ToLower(s.Value.String()))
}

// CheckFound refuses a value that only the user may give. A settings file that was merely found may have come
// with a downloaded model, so its paths must lie within its own folder. Only one that is tagged as read may
// reach as far as the enclosing repository.
func (s Setting) CheckFound(file string) error {
	if s.Value.Kind() == reflect.Slice {
		for _, element := range s.Value.Seq2() {
			if err := s.element(element).CheckFound(file); err != nil {
				return err
			}
		}
	}
	if !s.namesFile() {
		return nil
	}
	folder, err := confine.Resolve(filepath.Dir(file))
	if err != nil {
		return err
	}
	bound := folder
	if s.IsRead {
		bound = cmp.Or(confine.Repository(folder), folder)
	}
	if name := s.Value.String(); !confine.Remote(name) || confine.Remote(file) {
		path, err := confine.Resolve(name)
		if err == nil && confine.Within(bound, path) && !confine.Hidden(folder, path) {
			return nil
		}
	}
	return fmt.Errorf("%s: %s names %s, which is hidden or outside %s; "+
		"if you trust these settings, pass them with --config", file, s.Name, s.Value, bound)
}

// NoteIfOff is for a setting that the user has given. A switch that is off looks like one that was never set, so
// its name goes into the list of the options that its "off" tag names.
func NoteIfOff[Options any](options *Options, given Setting) {
	if given.offList == "" || given.Value.Bool() {
		return
	}
	for list := range Of(options) {
		if list.Name == given.offList {
			list.Value.Set(reflect.Append(list.Value, reflect.ValueOf(given.Name)))
		}
	}
}
