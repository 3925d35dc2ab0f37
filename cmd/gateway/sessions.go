package main

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/go-json-experiment/json"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
	"cdpgateway/internal/control"
)

type sessionsCommand struct {
	httpPortFlag
	List  listSessionsCommand `cmd:"" default:"withargs" help:"List live sessions. This is what plain 'gateway sessions' does."`
	Close closeSessionCommand `cmd:"" help:"Close a session, and disconnect its clients."`
}

func (sessionsCommand) Help() string {
	return "Example:\n\n\tgateway sessions --json\n\tgateway sessions close ID\n\n" +
		"It signs its own administrator's token. On a node that only verifies tokens, it uses GATEWAY_TOKEN."
}

type listSessionsCommand struct {
	JSON bool `name:"json" help:"Print JSON in place of a table."`
}

func (listSessionsCommand) Help() string { return "Example:\n\n\tgateway sessions --json" }

func (cmd listSessionsCommand) Run(g *globals, parent *sessionsCommand) error {
	var list control.Sessions
	if err := parent.ask(g, http.MethodGet, "", &list); err != nil {
		return err
	}
	if cmd.JSON {
		return printJSON(list)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "ID\tPRINCIPAL\tAGE\tSOCKETS\tPAGES\tSCRIPT\tNETWORK")
	for _, s := range list.Sessions {
		fmt.Fprintf(table, "%s\t%s\t%s\t%d\t%d\t%s\t%s\n", s.ID, printable(s.Principal), time.Since(s.CreatedAt).Round(time.Second), s.Sockets, s.Pages,
			map[bool]string{true: "on", false: "off"}[s.ExecutionPolicy.JavaScriptEvaluation],
			map[bool]string{true: "private", false: "public"}[s.PrivateNetwork])
	}
	return table.Flush()
}

type closeSessionCommand struct {
	ID string `arg:"" help:"The session's id."`
}

func (closeSessionCommand) Help() string { return "Example:\n\n\tgateway sessions close ID" }

func (cmd closeSessionCommand) Run(g *globals, parent *sessionsCommand) error {
	if err := parent.ask(g, http.MethodDelete, "/"+url.PathEscape(cmd.ID), nil); err != nil {
		return err
	}
	fmt.Printf("Closed session %s.\n", cmd.ID)
	return nil
}

// ask makes one request of the daemon that this config describes.
func (cmd *sessionsCommand) ask(g *globals, method, path string, answer any) error {
	c, err := g.load()
	if err != nil {
		return err
	}
	cmd.apply(&c)
	token := strings.TrimSpace(os.Getenv("GATEWAY_TOKEN"))
	if !c.Auth.VerifyOnly() {
		token, _, err = auth.Mint(c, auth.LocalPrincipal, capability.AuthorityAdmin|capability.SessionRead|capability.SessionWrite, time.Now().Add(15*time.Second))
	}
	if err != nil {
		return err
	}
	scheme, transport := "http", &http.Transport{}
	if c.TLS.Enabled() {
		if transport.TLSClientConfig, err = trustOnlyOwn(c.TLS); err != nil {
			return err
		}
		scheme = "https"
	}
	base := scheme + "://" + net.JoinHostPort(config.Reachable(c.Server.Host), strconv.Itoa(int(c.Server.Port)))
	request, err := http.NewRequest(method, base+"/v1/sessions"+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := (&http.Client{Transport: transport, Timeout: 10 * time.Second}).Do(request)
	if err != nil {
		return fmt.Errorf("no gateway answers at %s (%w); start one with `gateway serve`, or name its port with --port", base, errors.Unwrap(err))
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		var refusal struct {
			Error *control.Error `json:"error"`
		}
		if json.UnmarshalRead(response.Body, &refusal) != nil || refusal.Error == nil {
			return fmt.Errorf("%s answered %s, and not as a gateway's HTTP listener does; check --port", base, response.Status)
		}
		return refusal.Error
	}
	if answer == nil {
		return nil
	}
	return json.UnmarshalRead(response.Body, answer)
}

// trustOnlyOwn accepts the configured certificate alone, whose names need not include the local address.
func trustOnlyOwn(c config.TLS) (*tls.Config, error) {
	own, err := c.Load()
	if err != nil {
		return nil, err
	}
	return &tls.Config{InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
		if !bytes.Equal(state.PeerCertificates[0].Raw, own.Certificate[0]) {
			return errors.New("its certificate is not [tls].certificate")
		}
		return nil
	}}, nil
}
