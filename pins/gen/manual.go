package main

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"cdpgateway/pins"
	"cdpgateway/pins/record"
)

const manualFile = "docs/pins.md"

// updateManual rewrites the table of releases and, for a client's newest release, that of its operations.
func updateManual(set *pins.Set, result *record.Result) error {
	file, err := os.ReadFile(manualFile)
	if err != nil {
		return err
	}
	own := slices.DeleteFunc(slices.Clone(set.Releases), func(r pins.Release) bool { return r.Client != result.Release.Client })
	tables := map[string]string{"releases": releasesTable(set)}
	if own[len(own)-1].Version == result.Release.Version && result.Release.Client != record.PlaywrightPython {
		tables[result.Release.Client] = operationsTable(result)
	}
	manual := string(file)
	for name, table := range tables {
		start, end := "<!-- make pins: "+name+" -->\n", "<!-- end -->"
		before, rest, _ := strings.Cut(manual, start)
		_, after, found := strings.Cut(rest, end)
		if !found {
			return fmt.Errorf("%s has no place for the table %q", manualFile, name)
		}
		manual = before + start + table + end + after
	}
	return renameio.WriteFile(manualFile, []byte(manual), 0o644)
}

func releasesTable(set *pins.Set) string {
	table := "| Client | Releases | Operations passed on each |\n|---|---|---|\n"
	for rest := set.Releases; len(rest) > 0; {
		client := rest[0].Client
		var versions []string
		var counts []int
		for ; len(rest) > 0 && rest[0].Client == client; rest = rest[1:] {
			versions, counts = append(versions, rest[0].Version), append(counts, rest[0].Operations)
		}
		passed := fmt.Sprint(slices.Min(counts))
		if most := slices.Max(counts); most > slices.Min(counts) {
			passed += fmt.Sprint(" to ", most)
		}
		table += fmt.Sprintf("| %s | %s | %s |\n", client, strings.Join(versions, ", "), passed)
	}
	return table
}

var plainMarkdown = strings.NewReplacer("$", `\$`, ">", `\>`, "|", `\|`)

func operationsTable(result *record.Result) string {
	// Sockets run side by side, so only the order within one is fixed.
	outcomes := slices.SortedStableFunc(slices.Values(result.Outcomes), func(a, b record.Outcome) int { return strings.Compare(a.Needs, b.Needs) })
	names := map[string][]string{}
	var rows []string
	for _, outcome := range outcomes {
		row := fmt.Sprintf("%s | `%s`", outcome.Area, strings.ReplaceAll(outcome.Needs, ",", "`, `"))
		if names[row] == nil {
			rows = append(rows, row)
		}
		names[row] = append(names[row], plainMarkdown.Replace(outcome.Name))
	}
	slices.SortStableFunc(rows, func(a, b string) int { return refused(a) - refused(b) })
	table := fmt.Sprintf("As run with %s %s. The last row is what a default token is refused.\n\n| Area | Needs | Operations |\n|---|---|---|\n", result.Release.Client, result.Release.Version)
	for _, row := range rows {
		table += fmt.Sprintf("| %s | %s |\n", row, strings.Join(names[row], "; "))
	}
	return table
}

func refused(row string) int { return strings.Count(row, "javascript:evaluate") }
