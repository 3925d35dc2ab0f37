package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// minSimilarity leaves room for a live site's clocks and rotating headlines.
const minSimilarity = 0.9

// readSites returns the addresses in --sites by rank, or nil if it was not given.
func (b *bench) readSites() ([]string, error) {
	if b.options.Sites == "" {
		return nil, nil
	}
	file, err := os.Open(b.options.Sites)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	sites, err := parseSites(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", b.options.Sites, err)
	}
	return sites, nil
}

// parseSites reads rank,target rows. A header is optional, and may order the columns or add others.
// A bare host means https.
func parseSites(input io.Reader) ([]string, error) {
	rows := csv.NewReader(transform.NewReader(input, unicode.BOMOverride(unicode.UTF8.NewDecoder())))
	rows.FieldsPerRecord, rows.TrimLeadingSpace = -1, true
	type site struct {
		rank int
		url  string
	}
	var sites []site
	rankAt, targetAt, columns := 0, 1, 2
	for {
		fields, err := rows.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		line, _ := rows.FieldPos(0)
		for i := range fields {
			fields[i] = strings.TrimSpace(fields[i])
		}
		column := func(name string) int {
			return slices.IndexFunc(fields, func(field string) bool { return strings.EqualFold(field, name) })
		}
		if strings.Join(fields, "") == "" {
			continue
		} else if column("rank") >= 0 && column("target") >= 0 {
			rankAt, targetAt, columns = column("rank"), column("target"), len(fields)
			continue
		}
		// A field beyond the columns is most likely the rest of an address with a comma in it.
		if len(fields) <= max(rankAt, targetAt) || strings.Join(fields[min(columns, len(fields)):], "") != "" {
			return nil, fmt.Errorf("line %d: %.80q is not a rank and a target with a comma between, as in 1,example.com", line, strings.Join(fields, ","))
		}
		rank, err := strconv.Atoi(fields[rankAt])
		if err != nil {
			return nil, fmt.Errorf("line %d: the rank %.40q is not a whole number; only a rank,target header may come before the sites", line, fields[rankAt])
		}
		address := fields[targetAt]
		if !strings.Contains(address, "://") {
			address = "https://" + address
		}
		if parsed, err := url.Parse(address); err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
			return nil, fmt.Errorf("line %d: %q is not a host or an http(s) address", line, fields[targetAt])
		}
		sites = append(sites, site{rank, address})
	}
	if len(sites) == 0 {
		return nil, errors.New("it lists no site; add rows such as 1,example.com")
	}
	slices.SortStableFunc(sites, func(a, b site) int { return cmp.Compare(a.rank, b.rank) })
	addresses := make([]string, len(sites))
	for i, s := range sites {
		addresses[i] = s.url
	}
	return addresses, nil
}

func (b *bench) fixtureSites() (addresses []string) {
	for range b.profile.size(1, 5) {
		for _, path := range []string{"/", "/cases/form.html", "/cases/frames.html", "/cases/script.html", "/load/html/200", "/load/site/7", "/wire/redirect/302?to=/cases/two.html"} {
			addresses = append(addresses, b.site.URL+path)
		}
	}
	return addresses
}

// A reference is what a plain Chromium shows at an address.
type reference struct{ address, text string }

// readReferences loads each site in a browser that is no target, so that no target's cache is warmed.
// A site that it cannot load says nothing about the gateway, and is left out.
func (b *bench) readReferences(ctx context.Context) (references []reference, err error) {
	addresses, err := b.readSites()
	if err != nil {
		return nil, err
	}
	if addresses == nil {
		addresses = b.fixtureSites()
	}
	plain := &target{name: direct}
	if err := plain.start(ctx, nil); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, plain.stop()) }()
	page, err := b.openClient(ctx, "site", plain, setup{})
	if err != nil {
		return nil, err
	}
	for _, address := range addresses {
		if shown, err := page.run(ctx, address); err == nil {
			references = append(references, reference{address, shown.Text})
		} else if ctx.Err() == nil {
			b.notes = append(b.notes, withoutSecrets(fmt.Sprintf("%s is left out, since a plain Chromium did not load it: %v", address, err)))
		}
	}
	if len(references) == 0 {
		err = errors.New("a plain Chromium loaded none of the sites")
	}
	return references, errors.Join(err, page.close(ctx))
}

// openSites loads the next site in each round.
func openSites(ctx context.Context, b *bench, t *target) (trial, error) {
	page, err := b.openClient(ctx, "site", t, setup{})
	left := b.references
	return trial{close: page.close, once: func(ctx context.Context) (values, error) {
		if len(left) == 0 {
			return nil, errFinished
		}
		want := left[0]
		left = left[1:]
		shown, err := page.run(ctx, want.address)
		if share := similarity(shown.Text, want.text); err == nil && share < minSimilarity {
			err = fmt.Errorf("%s shares only %.0f%% of its words with a plain Chromium's", want.address, 100*share)
		}
		return shown.Values, err
	}}, err
}

// similarity is the share of words that two texts have in common, counting repeats.
func similarity(a, b string) float64 {
	first, second := strings.Fields(a), strings.Fields(b)
	if len(first)+len(second) == 0 {
		return 1
	}
	unmatched, common := map[string]int{}, 0
	for _, word := range first {
		unmatched[word]++
	}
	for _, word := range second {
		if unmatched[word]--; unmatched[word] >= 0 {
			common++
		}
	}
	return 2 * float64(common) / float64(len(first)+len(second))
}
