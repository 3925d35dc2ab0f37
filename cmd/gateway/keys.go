package main

import (
	"fmt"

	"cdpgateway/internal/auth"
)

type keysCommand struct {
	Public publicKeysCommand `cmd:"" help:"Print the public keys as a JSON Web Key Set, for [auth].public_keys on other nodes."`
	Rotate rotateCommand     `cmd:"" help:"Sign with a new key from now on. Earlier tokens stay valid until they expire."`
}

func (keysCommand) Help() string { return rotateCommand{}.Help() }

// signingHome returns the folder of the key that this gateway signs with.
func signingHome(g *globals) (string, error) {
	c, err := g.load()
	if err == nil && c.Auth.VerifyOnly() {
		err = auth.ErrVerifyOnly
	}
	return c.Home, err
}

type publicKeysCommand struct{}

func (publicKeysCommand) Help() string { return "Example:\n\n\tgateway keys public > public-keys.json" }

func (publicKeysCommand) Run(g *globals) error {
	home, err := signingHome(g)
	if err != nil {
		return err
	}
	ring, err := auth.OpenKeyring(home)
	if err != nil {
		return err
	}
	set, err := ring.JWKS()
	if err == nil {
		_, err = fmt.Printf("%s\n", set)
	}
	return err
}

type rotateCommand struct {
	DropEarlier bool `help:"Also forget the earlier keys, which voids every token so far. For a key that has leaked."`
}

func (rotateCommand) Help() string {
	return "Example:\n\n\tgateway keys rotate && gateway keys public > public-keys.json"
}

func (cmd rotateCommand) Run(g *globals) error {
	home, err := signingHome(g)
	if err == nil {
		err = auth.Rotate(home, cmd.DropEarlier)
	}
	if err == nil {
		fmt.Println("New tokens are signed with a new key. Give verify-only nodes the output of `gateway keys public`.")
	}
	return err
}
