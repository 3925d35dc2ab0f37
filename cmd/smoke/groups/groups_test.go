package groups

import (
	"testing"

	"cdpgateway/allowlist"
)

func TestEveryParameterRuleHasBothOutcomes(t *testing.T) {
	support, err := allowlist.Describe()
	if err != nil {
		t.Fatal(err)
	}
	type outcome struct {
		method string
		passes bool
	}
	tried := map[outcome]bool{}
	for _, c := range ruleCases() {
		tried[outcome{c.method, c.passes}] = true
		if support.Methods[c.method].Rule == "" {
			t.Errorf("%s has a rule case and no rule", c.method)
		}
	}
	for method, entry := range support.Methods {
		if entry.Rule != "" && (!tried[outcome{method, true}] || !tried[outcome{method, false}]) {
			t.Errorf("%s needs a case that its rule passes and one that it does not: add them to rules_table.go", method)
		}
	}
}

func TestCaseNamesAreUnique(t *testing.T) {
	for _, group := range All() {
		seen := map[string]bool{}
		for _, c := range group.Cases {
			if seen[c.Name] {
				t.Errorf("%s has two cases named %q", group.Name, c.Name)
			}
			seen[c.Name] = true
		}
	}
}
