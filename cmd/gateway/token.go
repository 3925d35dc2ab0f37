package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"go.uber.org/zap"
	"golang.org/x/term"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/capability"
	"cdpgateway/internal/config"
)

type tokenCommand struct {
	Mint    mintCommand    `cmd:"" default:"withargs" help:"Print a bearer token. This is what plain 'gateway token' does."`
	Inspect inspectCommand `cmd:"" help:"Describe the token on standard input. Exits 1 if it is not valid here."`
	Revoke  revokeCommand  `cmd:"" help:"Revoke the token on standard input, or all that a principal holds."`
}

func (tokenCommand) Help() string {
	return mintCommand{}.Help() + "\n\nFor its flags, see 'gateway token mint --help'."
}

type mintCommand struct {
	Principal *string  `help:"Whom the token is for. Without it, the token is the operator's own and may reach private networks." placeholder:"P"`
	TTL       string   `name:"ttl" default:"12h" help:"How long it lasts, such as 30m, 12h or 7d." placeholder:"D"`
	Allow     []string `help:"Capabilities to add to the default ones, as a comma list." placeholder:"CAPS"`
	Deny      []string `help:"Capabilities to take away." placeholder:"CAPS"`
	Stdout    bool     `help:"Print the token even into a file."`
}

func (mintCommand) Help() string {
	return "Example:\n\n\texport GATEWAY_TOKEN=\"$(gateway token)\"\n" +
		"\tgateway token --principal ci --ttl 1h --allow javascript:evaluate --deny file:upload\n\n" +
		"Capabilities: " + strings.Join(capability.All.Names(), ", ") + "."
}

func (cmd mintCommand) Run(g *globals) error {
	if out, err := os.Stdout.Stat(); err == nil && out.Mode().IsRegular() && !cmd.Stdout {
		return errors.New(`standard output is a file, where a token would lie on disk; capture it with "$(gateway token)", or pass --stdout`)
	}
	ttl, err := config.ParseDuration(cmd.TTL)
	if err != nil {
		return fmt.Errorf("--ttl: %w", err)
	}
	principal, capabilities, err := cmd.grant()
	if err != nil {
		return err
	}
	c, err := g.load()
	if err != nil {
		return err
	}
	token, _, err := auth.Mint(c, principal, capabilities, time.Now().Add(ttl))
	if err != nil {
		return err
	}
	_, err = fmt.Println(token)
	return err
}

func (cmd mintCommand) grant() (string, capability.Set, error) {
	principal, capabilities := auth.LocalPrincipal, capability.Default|capability.NetworkPrivate
	// An empty name, as from an unset variable, must not yield the operator's token.
	if cmd.Principal != nil {
		principal, capabilities = *cmd.Principal, capability.Default
	}
	allow, allowErr := capability.Parse(strings.Join(cmd.Allow, ","))
	deny, denyErr := capability.Parse(strings.Join(cmd.Deny, ","))
	if both := allow & deny; both != 0 {
		return "", 0, fmt.Errorf("%s is in both --allow and --deny; keep it in one", both)
	}
	return principal, (capabilities | allow) &^ deny, errors.Join(allowErr, denyErr)
}

// readToken takes a token as people paste it: with space around, or with its scheme.
func readToken() (string, auth.Grant, error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		fmt.Fprintln(os.Stderr, "Paste the token, then press Enter and Ctrl-D.")
	}
	input, err := io.ReadAll(io.LimitReader(os.Stdin, 64<<10))
	if err != nil {
		return "", auth.Grant{}, err
	}
	words := strings.Fields(strings.TrimPrefix(string(input), "\ufeff"))
	if len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		words = words[1:]
	}
	if len(words) != 1 {
		return "", auth.Grant{}, errors.New(`standard input must hold one token: put echo "$GATEWAY_TOKEN" | before the command, or see its --help`)
	}
	grant, err := auth.Inspect(words[0])
	return words[0], grant, err
}

func openAuthority(g *globals) (*auth.Authority, error) {
	c, err := g.load()
	if err != nil {
		return nil, err
	}
	return auth.Open(c, zap.NewNop())
}

type inspectCommand struct{}

func (inspectCommand) Help() string {
	return "Example:\n\n\techo \"$GATEWAY_TOKEN\" | gateway token inspect"
}

func (inspectCommand) Run(g *globals) error {
	token, grant, err := readToken()
	if err != nil {
		return err
	}
	authority, err := openAuthority(g)
	if err != nil {
		return err
	}
	defer authority.Close()
	_, problem := authority.Verify(token)
	if errors.Is(problem, auth.ErrUnavailable) {
		problem = authority.Ready()
	}
	err = printJSON(struct {
		Valid        bool      `json:"valid"`
		Principal    string    `json:"principal"`
		ID           string    `json:"id"`
		IssuedAt     time.Time `json:"issuedAt"`
		ExpiresAt    time.Time `json:"expiresAt"`
		Capabilities []string  `json:"capabilities"`
	}{problem == nil, grant.Principal, grant.TokenID, grant.IssuedAt.UTC().Truncate(time.Second), grant.Expires.UTC(), grant.Capabilities.Names()})
	return errors.Join(err, problem)
}

type revokeCommand struct {
	Principal *string `help:"Revoke every token issued to this principal so far." placeholder:"P"`
}

func (revokeCommand) Help() string {
	return "Example:\n\n\techo \"$GATEWAY_TOKEN\" | gateway token revoke\n\tgateway token revoke --principal ci"
}

func (cmd revokeCommand) Run(g *globals) error {
	authority, err := openAuthority(g)
	if err != nil {
		return err
	}
	defer authority.Close()
	if cmd.Principal != nil {
		if err := authority.RevokePrincipal(context.Background(), *cmd.Principal); err != nil {
			return err
		}
		fmt.Printf("Revoked every token issued to %q so far.\n", *cmd.Principal)
		return nil
	}
	token, grant, err := readToken()
	if err != nil {
		return err
	}
	// With the wrong GATEWAY_HOME it would be recorded where no gateway looks.
	if _, err := authority.Verify(token); errors.Is(err, auth.ErrUntrusted) {
		return fmt.Errorf("nothing was revoked: %w", err)
	}
	if err := authority.RevokeToken(context.Background(), grant.TokenID, grant.Expires); err != nil {
		return err
	}
	fmt.Printf("Revoked token %q of %q.\n", grant.TokenID, grant.Principal)
	return nil
}
