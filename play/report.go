package play

import (
	"bufio"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"os"
)

// reportMark tells a play's report from an app's own index.html.
const reportMark = `<meta name="generator" content="gateway play">`

//go:embed report.html
var reportSource string

// reportRow is the first load or one action, with what it left behind.
type reportRow struct {
	Step
	Ran         bool
	Frames      []Frame
	Diagnostics []Diagnostic
}

// writeReport writes one page that needs no other file. html/template keeps page text as text.
func (o outputFolder) writeReport(m *Manifest, steps []Step, ran int) error {
	rows := make([]reportRow, len(steps))
	for i, step := range steps {
		rows[i] = reportRow{Step: step, Ran: i < ran}
	}
	for _, frame := range m.Frames {
		row := &rows[frame.ActionIndex+1]
		row.Frames = append(row.Frames, frame)
	}
	for _, diagnostic := range m.Diagnostics {
		row := &rows[diagnostic.ActionIndex+1]
		row.Diagnostics = append(row.Diagnostics, diagnostic)
	}
	page, err := template.New("").Funcs(template.FuncMap{"embedded": embeddedImage}).Parse(reportSource)
	if err != nil {
		return err
	}
	file, err := os.Create(o.file(ReportFile))
	if err != nil {
		return err
	}
	out := bufio.NewWriter(file)
	return errors.Join(page.Execute(out, map[string]any{"Manifest": m, "Rows": rows}), out.Flush(), file.Close())
}

// embeddedImage returns a whole attribute: base64 needs no escaping, and escaping megabytes is slow.
func embeddedImage(path string) (template.HTMLAttr, error) {
	image, err := os.ReadFile(path)
	return template.HTMLAttr(`src="data:image/png;base64,` + base64.StdEncoding.EncodeToString(image) + `"`), err
}
