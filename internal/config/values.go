package config

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Port is a TCP port; 0 picks a free one.
type Port int

// Count is a number that, unlike a plain int setting, may be zero.
type Count int

// Path is a file or folder. A relative one starts at the config file's folder.
type Path string

// Size is a number of bytes.
type Size int64

// Units of Size.
const (
	KiB Size = 1 << (10 * (iota + 1))
	MiB
	GiB
)

func (s Size) String() string {
	switch {
	case s%GiB == 0:
		return fmt.Sprintf("%d GiB", s/GiB)
	case s%MiB == 0:
		return fmt.Sprintf("%d MiB", s/MiB)
	case s%KiB == 0:
		return fmt.Sprintf("%d KiB", s/KiB)
	}
	return fmt.Sprintf("%d bytes", s)
}

var (
	sizeForm  = regexp.MustCompile(`^(\d+(?:\.\d+)?) ?([a-z]*)$`)
	sizeUnits = map[string]Size{"": 1, "b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": KiB, "mib": MiB, "gib": GiB, "ki": KiB, "mi": MiB, "gi": GiB}
	daysForm  = regexp.MustCompile(`^(\d{1,4})d(.*)$`)
)

func parseSize(text string) (Size, error) {
	if parts := sizeForm.FindStringSubmatch(strings.ToLower(text)); parts != nil {
		number, _ := strconv.ParseFloat(parts[1], 64)
		if size := number * float64(sizeUnits[parts[2]]); size >= 1 && size < 1<<60 {
			return Size(size), nil
		}
	}
	return 0, errors.New(`write a size such as "80MiB" or "1GB"`)
}

// ParseDuration reads a positive duration with a unit, such as 30s, 12h or 7d.
func ParseDuration(text string) (time.Duration, error) {
	text = strings.ToLower(strings.ReplaceAll(text, " ", ""))
	if parts := daysForm.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1])
		text = fmt.Sprintf("%dh%s", 24*days, parts[2])
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, errors.New(`write a positive duration with a unit, such as "30s", "10m", "12h" or "7d"`)
	}
	return duration, nil
}

func parseWhole(text string, least, most int) (int, error) {
	number, err := strconv.Atoi(text)
	if err != nil || number < least || number > most {
		return 0, fmt.Errorf("write a whole number from %d to %d", least, most)
	}
	return number, nil
}

func parsePath(text, base string) (Path, error) {
	if rest, ok := strings.CutPrefix(text, "~/"); ok {
		home, err := os.UserHomeDir()
		return Path(filepath.Join(home, rest)), err
	}
	if text == "" || filepath.IsAbs(text) {
		return Path(text), nil
	}
	absolute, err := filepath.Abs(filepath.Join(base, text))
	return Path(absolute), err
}

// assign sets a field from a TOML value or an environment string. Both go
// through text, so a quoted number means what a bare one does.
func assign(field reflect.Value, raw any, base string) error {
	if field.Kind() == reflect.Slice {
		return assignList(field, raw, base)
	}
	var text string
	switch raw := raw.(type) {
	case string, int64, bool:
		text = strings.TrimSpace(fmt.Sprint(raw))
	case float64:
		text = strconv.FormatFloat(raw, 'f', -1, 64)
	default:
		return errors.New("write a single value")
	}
	var value any
	var err error
	switch field.Interface().(type) {
	case string:
		value = text
	case bool:
		if value, err = strconv.ParseBool(text); err != nil {
			err = errors.New("write true or false")
		}
	case int:
		value, err = parseWhole(text, 1, math.MaxInt32)
	case Count:
		value, err = parseWhole(text, 0, math.MaxInt32)
	case Port:
		value, err = parseWhole(text, 0, math.MaxUint16)
	case Size:
		value, err = parseSize(text)
	case Path:
		value, err = parsePath(text, base)
	case time.Duration:
		value, err = ParseDuration(text)
	}
	if err != nil {
		return fmt.Errorf("%q is not valid: %w", text, err)
	}
	field.Set(reflect.ValueOf(value).Convert(field.Type()))
	return nil
}

// assignList also takes a comma list, which is how the environment gives one.
func assignList(field reflect.Value, raw any, base string) error {
	items, isList := raw.([]any)
	if text, isText := raw.(string); isText {
		for item := range strings.SplitSeq(text, ",") {
			if strings.TrimSpace(item) != "" {
				items = append(items, item)
			}
		}
	} else if !isList {
		return errors.New(`write a list such as ["a", "b"]`)
	}
	field.SetZero()
	for _, item := range items {
		element := reflect.New(field.Type().Elem()).Elem()
		if err := assign(element, item, base); err != nil {
			return err
		}
		if element.IsZero() {
			return errors.New("remove the empty entry from the list")
		}
		field.Set(reflect.Append(field, element))
	}
	return nil
}
