package main

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	html "html/template"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"
	"text/template"
)

//go:embed index.html.tmpl summary.md.tmpl
var templates embed.FS

// A report is all that a run leaves on disk.
type report struct {
	Summary  *summary
	Machine  machine
	Versions map[string]string
	Samples  []sample
	rows     []row
}

// short prints a number with three significant digits, and no exponent.
func short(x float64) string {
	if x == 0 {
		return "0"
	}
	return fmt.Sprintf("%.*f", max(0, 2-int(math.Floor(math.Log10(math.Abs(x))))), x)
}

var markdownMarks = regexp.MustCompile("[\\\\`*_|<>\\[\\]&]")

var templateFunctions = template.FuncMap{
	"short": short,
	"text":  func(s string) string { return markdownMarks.ReplaceAllString(s, `\$0`) },
	// share is x as a percentage of the longest whisker of a result.
	"share": func(x float64, r *result) string {
		longest := 1e-9
		for _, s := range r.Series {
			longest = max(longest, s.P90)
		}
		return fmt.Sprintf("%.1f%%", 100*max(x, 0)/longest)
	},
}

func (r report) write(dir string) error {
	markdown := template.Must(template.New("summary.md.tmpl").Funcs(templateFunctions).ParseFS(templates, "summary.md.tmpl"))
	page := html.Must(html.New("index.html.tmpl").Funcs(templateFunctions).ParseFS(templates, "index.html.tmpl"))
	var errs []error
	for name, render := range map[string]func(io.Writer) error{
		"summary.json":     asJSON(r.Summary),
		"environment.json": asJSON(r.Machine),
		"versions.json":    asJSON(r.Versions),
		"rows.jsonl":       asLines(r.rows),
		"samples.jsonl":    asLines(r.Samples),
		"summary.md":       func(w io.Writer) error { return markdown.Execute(w, r) },
		"index.html":       func(w io.Writer) error { return page.Execute(w, r) },
	} {
		var content bytes.Buffer
		errs = append(errs, render(&content), os.WriteFile(filepath.Join(dir, name), content.Bytes(), 0o644))
	}
	return errors.Join(errs...)
}

func asJSON(content any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(content)
	}
}

func asLines[T any](items []T) func(io.Writer) error {
	return func(w io.Writer) error {
		for _, item := range items {
			if err := json.NewEncoder(w).Encode(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// Measured gives a verdict's value with its interval.
func (v verdict) Measured() string {
	switch {
	case v.Status == notMeasured:
		return ""
	case v.Interval == nil:
		return short(v.Value)
	}
	return fmt.Sprintf("%s (%s to %s)", short(v.Value), short(v.Interval[0]), short(v.Interval[1]))
}

// Verdicts returns the headline verdicts, or the others.
func (s *summary) Verdicts(headline bool) []verdict {
	return slices.DeleteFunc(slices.Clone(s.Goals), func(v verdict) bool { return v.Headline != headline })
}

// A section is one suite's part of a report.
type section struct {
	Name    string
	Results []*result
	Charts  []chart
}

// Sections returns the suites that have results.
func (r report) Sections() (sections []section) {
	for _, name := range suites {
		results := slices.DeleteFunc(slices.Clone(r.Summary.Results), func(each *result) bool { return each.Suite != name })
		if len(results) > 0 {
			sections = append(sections, section{name, results, charts(slices.DeleteFunc(slices.Clone(r.Samples), func(s sample) bool { return s.Suite != name }))})
		}
	}
	return sections
}

// A chart plots samples against time, in a box of 600 by 100.
type chart struct {
	Title   string
	Seconds float64
	Top     float64
	Dots    map[string]string // for each target, an SVG path
}

func charts(samples []sample) []chart {
	if len(samples) < 2 {
		return nil
	}
	start, seconds := samples[0].At, samples[len(samples)-1].At-samples[0].At
	plot := func(title string, value func(sample) float64) chart {
		c := chart{Title: title, Seconds: seconds, Top: 1e-9, Dots: map[string]string{}}
		for _, s := range samples {
			c.Top = max(c.Top, value(s))
		}
		paths := map[string][]string{}
		for _, s := range samples {
			paths[s.Target] = append(paths[s.Target], fmt.Sprintf("M%.1f %.1fh.1", 600*(s.At-start)/seconds, 100-100*value(s)/c.Top))
		}
		for target, dots := range paths {
			c.Dots[target] = strings.Join(dots, "")
		}
		return c
	}
	// A fresh process tree starts its count again, so only the rises are added up.
	used, last, total := map[sample]float64{}, map[string]sample{}, map[string]float64{}
	for _, s := range samples {
		if before, seen := last[s.Target]; seen && before.Workload == s.Workload {
			total[s.Target] += max(0, s.CPU-before.CPU)
		}
		used[s], last[s.Target] = total[s.Target], s
	}
	return []chart{
		plot("Process tree memory (PSS), MB", func(s sample) float64 { return s.PSS }),
		plot("Process tree CPU so far, s", func(s sample) float64 { return used[s] }),
	}
}

// printProgress ends a workload's line with its first measure on each target.
func printProgress(out io.Writer, rows []row) {
	var parts []string
	if results := tabulate(rows); len(results) > 0 {
		for _, s := range results[0].Series {
			parts = append(parts, fmt.Sprintf("%s %s %s", s.Target, short(s.Median), results[0].Unit))
		}
	}
	if at := slices.IndexFunc(rows, func(r row) bool { return r.Error != "" }); at >= 0 {
		parts = append(parts, fmt.Sprintf("FAILED on %s: %s", rows[at].Target, rows[at].Error))
	}
	if parts == nil {
		parts = []string{"not run on these targets"}
	}
	fmt.Fprintln(out, " →", strings.Join(parts, ", "))
}

// printGoals prints the headline goals that were measured, and any other that was missed.
func printGoals(out io.Writer, s *summary) {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table)
	for _, v := range slices.Concat(s.Verdicts(true), s.Verdicts(false)) {
		if v.Status == missed || v.Status == met && v.Headline {
			before := ""
			if v.Before != 0 {
				before = "was " + short(v.Before)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", v.Status, v.Name, v.Beside, v.Measured(), v.Goal, before)
		}
	}
	_ = table.Flush()
}
