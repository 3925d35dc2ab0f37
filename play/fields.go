package play

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"cdpgateway/internal/driver"
	"cdpgateway/internal/spelling"
)

const (
	required = true
	optional = false
)

// findings gathers all that is wrong with a scenario, so that one run shows it all.
type findings struct{ problems, warnings []string }

// object reads the fields of one JSON object and remembers which were asked for.
type object struct {
	*findings
	place          string
	members        map[string]any
	asked, missing []string
	// unjudged is set when nothing says which fields the object should have.
	unjudged bool
}

// object reads a value that must be an object, then judges the fields that read did not ask for.
func (f *findings) object(place string, value any, read func(*object)) {
	members, ok := value.(map[string]any)
	if !ok {
		if place == "" {
			place = "the scenario"
		}
		f.problems = append(f.problems, place+": must be a JSON object")
		return
	}
	o := &object{findings: f, place: place, members: members}
	read(o)
	// molen ignores fields that it does not know, so files carry their own. Only a near miss for
	// an absent field is an error: ignoring it would quietly change the play.
	for _, field := range slices.Sorted(maps.Keys(members)) {
		if slices.Contains(o.asked, field) || strings.HasPrefix(field, "$") {
			continue
		}
		nearest := spelling.Nearest(field, o.asked)
		if _, given := members[nearest]; !given && spelling.IsSlip(field, nearest) {
			o.fail(field, "unknown field; did you mean %q?", nearest)
			o.missing = slices.DeleteFunc(o.missing, func(missing string) bool { return missing == nearest })
		} else if !o.unjudged {
			f.warnings = append(f.warnings, fmt.Sprintf("%s: unknown field, ignored; the fields here are %s", o.at(field), strings.Join(o.asked, ", ")))
		}
	}
	for _, field := range o.missing {
		o.fail(field, "is required")
	}
}

func (o *object) at(field string) string { return strings.TrimPrefix(o.place+"."+field, ".") }

func (o *object) fail(field, format string, args ...any) {
	o.problems = append(o.problems, o.at(field)+": "+fmt.Sprintf(format, args...))
}

// get returns a field if it is there and valid; otherwise it notes that it must be as described.
func get[T any](o *object, field string, needed bool, description string, valid func(T) bool) (value T, ok bool) {
	o.asked = append(o.asked, field)
	member, given := o.members[field]
	if !given {
		if needed {
			o.missing = append(o.missing, field)
		}
		return value, false
	}
	typed, ok := member.(T)
	if !ok || valid != nil && !valid(typed) {
		o.fail(field, "must be %s", description)
		return value, false
	}
	return typed, true
}

// name reads a required string that is not empty.
func (o *object) name(field string) string {
	text, _ := get(o, field, required, "a string that is not empty", func(text string) bool { return text != "" })
	return text
}

func (o *object) optionalText(field string) string {
	text, _ := get[string](o, field, optional, "a string", nil)
	return text
}

func (o *object) pagePath(field, path string) string {
	if driver.CheckURL(resolve("http://host", path)) != nil {
		o.fail(field, "must be a path in the app, such as /?level=2, or an http or https URL")
	}
	return path
}

func isWhole(number float64, least, most int) bool {
	return number == math.Trunc(number) && number >= float64(least) && number <= float64(most)
}

// whole reads an integer, however it is spelled: 1500.0 and 1.5e3 are 1500.
func (o *object) whole(field string, needed bool, least, fallback int) int {
	description := fmt.Sprintf("a whole number from %d to %d, without quotes or a unit", least, math.MaxInt32)
	if number, ok := get(o, field, needed, description, func(n float64) bool { return isWhole(n, least, math.MaxInt32) }); ok {
		return int(number)
	}
	return fallback
}

func (o *object) pair(field string, needed bool, description string, valid func(float64) bool) (driver.Point, bool) {
	isBad := func(item any) bool {
		number, ok := item.(float64)
		return !ok || !valid(number)
	}
	items, ok := get(o, field, needed, description, func(items []any) bool { return len(items) == 2 && !slices.ContainsFunc(items, isBad) })
	if !ok {
		return driver.Point{}, false
	}
	return driver.Point{X: items[0].(float64), Y: items[1].(float64)}, true
}

func (o *object) fraction(field string) driver.Point {
	point, _ := o.pair(field, required, "[x, y], each from 0 to 1", func(n float64) bool { return n >= 0 && n <= 1 })
	return point
}

func (o *object) keys() (names []string) {
	items, _ := get(o, "keys", required, `an array of key names, such as ["Shift", "w"]`, func(items []any) bool { return len(items) > 0 })
	for i, item := range items {
		name, isText := item.(string)
		if place := fmt.Sprintf("keys[%d]", i); !isText {
			o.fail(place, "must be a string")
		} else if err := driver.CheckKey(name); err != nil {
			o.fail(place, "%v", err)
		}
		names = append(names, name)
	}
	return names
}

// each reads an array of objects.
func (o *object) each(field string, needed bool, read func(*object)) {
	items, _ := get[[]any](o, field, needed, "an array", nil)
	for i, item := range items {
		o.object(fmt.Sprintf("%s[%d]", o.at(field), i), item, read)
	}
}
