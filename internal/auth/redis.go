package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gomodule/redigo/redis"
)

// redisKey is a hash. Its field "list" holds what the revocation file would, and
// "stamp" changes with it, so that a poll reads only a few bytes.
const redisKey = "cdp-gateway:revocations"

type redisStore struct {
	pool  redis.Pool
	stamp string // of the last list returned
}

var redisAddress = regexp.MustCompile(`^(redis|valkey)s?://[^/]+(/\d*)?$`)

func openRedis(address string) (*redisStore, error) {
	// The library's own errors for a bad URL would show its password.
	if _, err := url.Parse(address); err != nil || !redisAddress.MatchString(address) {
		return nil, errors.New(`[auth].redis_url must look like "redis://user:password@host:6379/0", or rediss:// for TLS`)
	}
	dial := func(ctx context.Context) (redis.Conn, error) {
		return redis.DialURLContext(ctx, address, redis.DialTLSHandshakeTimeout(storeTimeout), redis.DialReadTimeout(5*time.Second))
	}
	return &redisStore{pool: redis.Pool{MaxIdle: 1, DialContext: dial}}, nil
}

// field returns "" for one that is not set.
func field(ctx context.Context, conn redis.Conn, name string) (string, error) {
	text, err := redis.String(redis.DoContext(conn, ctx, "HGET", redisKey, name))
	if err != nil && !errors.Is(err, redis.ErrNil) {
		return "", fmt.Errorf("the revocation store at [auth].redis_url does not answer: %w", err)
	}
	return text, nil
}

func readRedis(ctx context.Context, conn redis.Conn) (*revocations, error) {
	list := noRevocations()
	text, err := field(ctx, conn, "list")
	if err != nil || text == "" {
		return list, err
	}
	return list, list.parse([]byte(text), "the Redis key "+redisKey)
}

func (s *redisStore) changed(ctx context.Context) (*revocations, error) {
	conn, _ := s.pool.GetContext(ctx) // one that failed gives its error again at each use
	defer conn.Close()
	stamp, err := field(ctx, conn, "stamp")
	if err != nil || stamp == s.stamp {
		return nil, err
	}
	list, err := readRedis(ctx, conn)
	if err != nil {
		return nil, err
	}
	s.stamp = stamp
	return list, nil
}

func (s *redisStore) add(ctx context.Context, added *revocations) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	conn, _ := s.pool.GetContext(ctx)
	defer conn.Close()
	for {
		if written, err := tryAdding(ctx, conn, added); err != nil {
			return fmt.Errorf("nothing was revoked in the store at [auth].redis_url: %w", err)
		} else if written {
			return nil
		}
	}
}

// tryAdding writes nothing if another node has written since it read the list.
func tryAdding(ctx context.Context, conn redis.Conn, added *revocations) (written bool, err error) {
	if _, err := redis.DoContext(conn, ctx, "WATCH", redisKey); err != nil {
		return false, err
	}
	list, err := readRedis(ctx, conn)
	if err != nil {
		return false, err
	}
	text, err := json.Marshal(list.merged(added))
	if err = errors.Join(err, conn.Send("MULTI")); err != nil {
		return false, err
	}
	if err := conn.Send("HSET", redisKey, "list", text, "stamp", rand.Text()); err != nil {
		return false, err
	}
	_, err = redis.Ints(redis.DoContext(conn, ctx, "EXEC"))
	if errors.Is(err, redis.ErrNil) {
		return false, nil
	}
	return err == nil, err
}

func (s *redisStore) close() { _ = s.pool.Close() }
