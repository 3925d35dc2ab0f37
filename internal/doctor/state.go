package doctor

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"cdpgateway/internal/auth"
	"cdpgateway/internal/config"
	"cdpgateway/internal/egress"
)

func checkConfig(c config.Config, err error) Check {
	if err == nil {
		_, err = egress.NewPolicy(c.Egress)
	}
	if err == nil && c.TLS.Enabled() {
		_, err = c.TLS.Load()
	}
	if err != nil {
		check := failed("config", err)
		check.Fix = cmp.Or(check.Fix, "correct it; config.example.toml shows every key")
		return check
	}
	return healthy("config", cmp.Or(c.File, "the defaults (no config.toml in "+c.Home+")"))
}

func checkKey(c config.Config) Check {
	if c.Auth.VerifyOnly() {
		if err := auth.CheckPublicKeys(c); err != nil {
			return failed("key", err)
		}
		return healthy("key", "verifies tokens of "+c.Auth.Issuer+", and signs none")
	}
	path := auth.KeyPath(c.Home)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return healthy("key", "none yet; it is made on first use, at "+path)
	}
	if _, err := auth.ReadKeyring(c.Home); err != nil {
		return failed("key", err)
	}
	if mode := info.Mode().Perm(); mode&0o077 != 0 {
		return Check{"key", Fail, fmt.Sprintf("%s has mode %04o, so other users can mint tokens", path, mode), "chmod 600 on it"}
	}
	return healthy("key", fmt.Sprintf("%s, mode %04o", path, info.Mode().Perm()))
}

func checkRevocations(c config.Config) Check {
	if err := auth.CheckRevocations(c); err != nil {
		check := failed("revocations", err)
		check.Fix = cmp.Or(check.Fix, "start the store, or correct [auth].redis_url")
		return check
	}
	return healthy("revocations", "readable")
}
