package mcp

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cdpgateway/internal/capability"
	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
	"cdpgateway/play"
)

const playDescription = `Host a built web app from a local folder, play a scenario in a fresh browser, and return the run's manifest and frames. ` +
	`A scenario is {"format": "molen/experience-play@1", "name", "path"?, "viewport"?: [w, h], "probes"?: [{name, selector}], "actions": [...]}. ` +
	`Each action has a type: wait {durationMs}; wait-for {selector, text?, timeoutMs?}; wait-for-stable {selector, text?, stableMs?, timeoutMs?}; ` +
	`keys {keys, durationMs}; key-down and key-up {keys}; drag {selector, from: [x, y], to: [x, y] in 0..1, steps?, durationMs?}; click {selector}; ` +
	`select {selector, value}; navigate {path}; screenshot {name, settleMs?, fullPage?, timeoutMs?}.`

type playParams struct {
	AppDir       string         `json:"appDir" jsonschema:"The folder that holds the built app's index.html"`
	Scenario     jsontext.Value `json:"scenario,omitzero" jsonschema:"The scenario itself"`
	ScenarioFile string         `json:"scenarioFile,omitzero" jsonschema:"A scenario file, in place of scenario"`
	OutDir       string         `json:"outDir,omitzero" jsonschema:"Where to keep the frames, manifest and report; by default they are only returned"`
}

func (t tools) addPlay(configFile string) {
	add(t, "play_experience", changes, func(ctx context.Context, caller control.Caller, params playParams) (*mcp.CallToolResult, error) {
		if err := t.service.Require(caller, capability.PageWrite|capability.ArtifactCapture, "play_experience"); err != nil {
			return nil, err
		}
		result, err := playExperience(ctx, params, configFile)
		if _, unfit := errors.AsType[*play.InputError](err); unfit {
			return nil, control.Errorf(driver.InvalidArgument, "%v", err)
		} else if err != nil {
			return nil, control.Errorf(control.Unavailable, "%v", err)
		}
		return result, nil
	}, playDescription)
}

func playExperience(ctx context.Context, params playParams, configFile string) (result *mcp.CallToolResult, err error) {
	options := play.Options{AppDir: params.AppDir, OutDir: params.OutDir, ConfigFile: configFile}
	switch {
	case (params.Scenario == nil) == (params.ScenarioFile == ""):
		err = &play.InputError{Problems: []string{"give exactly one of scenario and scenarioFile"}}
	case params.Scenario != nil:
		options.Scenario, err = play.ParseScenario(params.Scenario)
	default:
		options.Scenario, err = play.LoadScenario(params.ScenarioFile)
	}
	if err == nil && options.OutDir == "" {
		options.OutDir, err = os.MkdirTemp("", "gateway-play-")
		defer os.RemoveAll(options.OutDir)
	}
	if err != nil {
		return nil, err
	}
	manifest, err := play.Run(ctx, options)
	if err != nil && !errors.Is(err, play.ErrFailed) {
		return nil, err
	}

	result = &mcp.CallToolResult{IsError: err != nil, Content: []mcp.Content{asJSON(manifest)}}
	if warnings := options.Scenario.Warnings(); len(warnings) > 0 {
		result.Content = append(result.Content, &mcp.TextContent{Text: strings.Join(warnings, "\n")})
	}
	room := maxInline
	for _, frame := range manifest.Frames {
		image, err := os.ReadFile(frame.Path)
		if err != nil {
			return nil, err
		}
		if room -= len(image); room < 0 && frame.Name != play.FailureFrame {
			result.Content = append(result.Content, &mcp.TextContent{Text: frame.Name + ": left out to keep the result small; outDir keeps every frame"})
			continue
		}
		result.Content = append(result.Content, &mcp.TextContent{Text: frame.Name}, &mcp.ImageContent{MIMEType: "image/png", Data: image})
	}
	return result, nil
}
