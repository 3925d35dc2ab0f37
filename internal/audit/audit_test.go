package audit

import (
	"fmt"
	"testing"

	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"
)

func TestRepeatsAreCountedNotWritten(t *testing.T) {
	core, lines := observer.New(zap.InfoLevel)
	log := New(zap.New(core))
	for range 1000 {
		log.Record(Entry{Event: "refused", Principal: "a"})
	}
	log.Flush()
	if all := lines.All(); len(all) != maxRepeats+1 || all[maxRepeats].ContextMap()["repeats"] != int64(1000-maxRepeats) {
		t.Errorf("%d lines, the last %v", len(all), all[len(all)-1])
	}
}

func TestOnePrincipalCannotBuryAnother(t *testing.T) {
	core, lines := observer.New(zap.InfoLevel)
	log := New(zap.New(core))
	defer log.Flush()
	for i := range 10 * maxDistinct {
		log.Record(Entry{Event: "blocked", Principal: "noisy", Subject: fmt.Sprint(i)})
	}
	log.Record(Entry{Event: "blocked", Principal: "quiet"})
	if lines.FilterField(zap.String("principal", "quiet")).Len() != 1 || lines.Len() != maxDistinct+maxRepeats+1 {
		t.Errorf("%d lines", lines.Len())
	}
}
