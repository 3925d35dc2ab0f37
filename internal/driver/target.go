package driver

// Target names an element in exactly one way. Only a reference reaches into a frame.
type Target struct {
	Ref      string `json:"ref,omitzero" jsonschema:"A reference from a snapshot, such as d1e12"`
	Role     string `json:"role,omitzero" jsonschema:"An ARIA role, such as button; usually with name"`
	Name     string `json:"name,omitzero" jsonschema:"The accessible name, or a part of it in any case; needs role"`
	Label    string `json:"label,omitzero" jsonschema:"The text of a form control's label, or a part of it in any case"`
	Selector string `json:"selector,omitzero" jsonschema:"A CSS selector; it reaches into open shadow roots"`
	Exact    bool   `json:"exact,omitzero" jsonschema:"Match only the whole name or label, in the same case"`
	Nth      *int   `json:"nth,omitzero" jsonschema:"Which of several matches, from 0. Without it, several matches are an error"`
}

// First names the first match of a CSS selector.
func First(selector string) Target { return Target{Selector: selector, Nth: new(0)} }

func (t Target) isEmpty() bool { return t == Target{} }

// check reports a target that names its element in more than one way, or in none if one is required.
func (t Target) check(required bool) error {
	ways := 0
	for _, way := range []string{t.Ref, t.Role, t.Label, t.Selector} {
		if way != "" {
			ways++
		}
	}
	switch {
	case t.Name != "" && t.Role == "":
		return Errorf(InvalidArgument, "name needs a role; for a form control, label works alone")
	case ways > 1, ways == 0 && (required || !t.isEmpty()):
		return Errorf(InvalidArgument, "name the element with exactly one of ref, role (with name), label and selector")
	case t.Nth != nil && *t.Nth < 0:
		return Errorf(InvalidArgument, "nth counts from 0")
	}
	return nil
}
