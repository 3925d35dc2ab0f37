package play

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	manifestFormat = "molen/experience-run@1"
	// ManifestFile and ReportFile are written to the output folder, beside the frames.
	ManifestFile = "experience-run.json"
	ReportFile   = "index.html"
	// FailureFrame names the frame taken when a play fails. No screenshot can have this name.
	FailureFrame = "_failure"
)

// Manifest is the record of a play, in the molen/experience-run@1 format.
type Manifest struct {
	Format      string       `json:"format"`
	Scenario    string       `json:"scenario"`
	Viewport    [2]int       `json:"viewport"`
	Frames      []Frame      `json:"frames"`
	Diagnostics []Diagnostic `json:"diagnostics"`
	// Error is why the play failed; empty if it passed.
	Error        string        `json:"error,omitzero"`
	FailedAction *FailedAction `json:"failedAction,omitzero"`
}

// Frame is one screenshot, with the text of each probe at that time.
type Frame struct {
	Name        string            `json:"name"`
	Path        string            `json:"path"`
	ActionIndex int               `json:"actionIndex"`
	Probes      map[string]string `json:"probes"`
}

// Diagnostic is trouble that the page had. ActionIndex is -1 during the first load.
type Diagnostic struct {
	Kind        string `json:"kind"` // console, page-error or request-failed
	Level       string `json:"level,omitzero"`
	Text        string `json:"text"`
	URL         string `json:"url,omitzero"`
	ActionIndex int    `json:"actionIndex"`
}

// FailedAction is the action that failed or was interrupted.
type FailedAction struct {
	Index int    `json:"index"`
	Type  string `json:"type"`
	// LastText is the text that a wait last read.
	LastText *string `json:"lastText,omitzero"`
}

// JSON returns the manifest as it is written to ManifestFile.
func (m *Manifest) JSON() []byte {
	// Nothing in a Manifest can fail to encode.
	text, _ := json.Marshal(m, json.Deterministic(true), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	return append(text, '\n')
}

// outputFolder holds the evidence of one play.
type outputFolder string

func (o outputFolder) file(name string) string { return filepath.Join(string(o), name) }

func (o outputFolder) frame(name string) string { return o.file(name + ".png") }

// prepare makes the folder and removes what an earlier play left there, and nothing else.
func (o outputFolder) prepare(s *Scenario) error {
	if err := os.MkdirAll(string(o), 0o777); err != nil {
		return badInput("cannot make the output folder: %v", err)
	}
	if page, err := os.ReadFile(o.file(ReportFile)); err == nil && !bytes.Contains(page, []byte(reportMark)) {
		return badInput("%s is not the report of a play and would be overwritten; choose another output folder", o.file(ReportFile))
	}
	stale := []string{o.file(ReportFile), o.frame(FailureFrame)}
	var earlier Manifest
	if text, err := os.ReadFile(o.file(ManifestFile)); err == nil && json.Unmarshal(text, &earlier) == nil {
		for _, frame := range earlier.Frames {
			if isFrameName(frame.Name) {
				stale = append(stale, o.frame(frame.Name))
			}
		}
	}
	for _, a := range s.actions {
		if a.name != "" {
			stale = append(stale, o.frame(a.name))
		}
	}
	for _, path := range stale {
		if err := os.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return badInput("cannot clear the output folder: %v", err)
		}
	}
	return nil
}

// writeManifest replaces the manifest in one step, so that a killed play leaves a whole one.
func (o outputFolder) writeManifest(m *Manifest) error {
	draft := o.file("." + ManifestFile)
	if err := os.WriteFile(draft, m.JSON(), 0o666); err != nil {
		return err
	}
	return os.Rename(draft, o.file(ManifestFile))
}
