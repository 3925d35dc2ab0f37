package auth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// redisKey is a hash. Its field "list" holds what the revocation file would, and
// "stamp" changes with it, so that a poll reads only a few bytes.
const redisKey = "cdp-gateway:revocations"

type redisStore struct {
	client *redis.Client
	stamp  string // of the last list returned
}

func openRedis(url string) (*redisStore, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New(`[auth].redis_url must look like "redis://user:password@host:6379/0", or rediss:// for TLS`)
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	logging.Disable() // we report its errors ourselves, once
	return &redisStore{client: redis.NewClient(options)}, nil
}

func readRedis(ctx context.Context, from redis.Cmdable) (*revocations, error) {
	list := noRevocations()
	text, err := from.HGet(ctx, redisKey, "list").Bytes()
	if errors.Is(err, redis.Nil) {
		return list, nil
	} else if err != nil {
		return nil, unreachable(err)
	}
	return list, list.parse(text, "the Redis key "+redisKey)
}

func unreachable(err error) error {
	return fmt.Errorf("the revocation store at [auth].redis_url does not answer: %w", err)
}

func (s *redisStore) changed(ctx context.Context) (*revocations, error) {
	stamp, err := s.client.HGet(ctx, redisKey, "stamp").Result()
	if err != nil && !errors.Is(err, redis.Nil) {
		return nil, unreachable(err)
	}
	if stamp == s.stamp {
		return nil, nil
	}
	list, err := readRedis(ctx, s.client)
	if err != nil {
		return nil, err
	}
	s.stamp = stamp
	return list, nil
}

func (s *redisStore) add(ctx context.Context, added *revocations) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for {
		err := s.client.Watch(ctx, func(tx *redis.Tx) error {
			list, err := readRedis(ctx, tx)
			if err != nil {
				return err
			}
			text, err := json.Marshal(list.merged(added))
			if err != nil {
				return err
			}
			_, err = tx.TxPipelined(ctx, func(pipe redis.Pipeliner) error {
				return pipe.HSet(ctx, redisKey, "list", text, "stamp", rand.Text()).Err()
			})
			return err
		}, redisKey)
		if err == nil {
			return nil
		}
		if !errors.Is(err, redis.TxFailedErr) {
			return fmt.Errorf("nothing was revoked in the store at [auth].redis_url: %w", err)
		}
	}
}

func (s *redisStore) close() { _ = s.client.Close() }
