package control

import (
	"context"
	"errors"
	"testing"

	"cdpgateway/internal/driver"
)

func TestACallThatItsTransportEndsIsInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(errors.New("the peer left"))
	if got := new(Service).Explain(ctx, ctx.Err()); got.Code != driver.Interrupted || got.Message != "the peer left" {
		t.Errorf("got %+v", got)
	}
}
