package auth

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

func TestATokenIsParsedAgainOnlyWhenItsVerdictCouldDiffer(t *testing.T) {
	var v verified
	keys, expires, refusal := &publicKeys{}, time.Now().Add(time.Hour), error(nil)
	wantParse := func(why, token string, want bool) {
		t.Helper()
		parsed := false
		grant, err := v.grant(token, keys, func(text string) (Grant, error) {
			parsed = true
			return Grant{Principal: text, Expires: expires}, refusal
		})
		if parsed != want || !errors.Is(err, refusal) || err == nil && grant.Principal != token {
			t.Errorf("%s: parsed is %v, and it gave %+v, %v", why, parsed, grant, err)
		}
	}
	wantParse("first sight", "a", true)
	wantParse("another token", "b", true)
	wantParse("second sight", "a", false)

	keys = &publicKeys{}
	wantParse("new keys", "a", true)
	wantParse("new keys, after another token", "b", true)

	refusal = ErrUntrusted
	wantParse("refused", "c", true)
	wantParse("refused before", "c", true)

	refusal, expires = nil, time.Now()
	wantParse("at its end", "d", true)
	wantParse("expired since", "d", true)

	for i := range 3 * maxVerified {
		wantParse("one of many", fmt.Sprint(i), true)
	}
	if len(v.grants) > maxVerified {
		t.Errorf("%d tokens are kept", len(v.grants))
	}
}
