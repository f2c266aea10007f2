package kafka

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"skyhouse/loader/internal/common/ledger"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
)

// ErrGone says that Kafka answered, and does not have the record.
var ErrGone = errors.New("the record is no longer in Kafka")

// Fetch reads one record again, outside any group.
func (c Connection) Fetch(ctx context.Context, partition ledger.Partition, offset int64) ([]byte, error) {
	options, err := c.Options()
	if err != nil {
		return nil, err
	}
	client, err := kgo.NewClient(append(options, kgo.ConsumeResetOffset(kgo.NoResetOffset()))...)
	if err != nil {
		return nil, fmt.Errorf("--brokers: %w", err)
	}
	defer client.Close()
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	value, err := fetch(ctx, client, partition, offset)
	if err != nil && !errors.Is(err, ErrGone) {
		return nil, fmt.Errorf("cannot read topic %s from Kafka at %s (%w): check --brokers, and the --kafka-tls and --kafka-sasl flags",
			partition.Topic, strings.Join(c.Brokers, ","), err)
	}
	return value, err
}

func fetch(ctx context.Context, client *kgo.Client, partition ledger.Partition, offset int64) ([]byte, error) {
	metadata, err := kadm.NewClient(client).Metadata(ctx, partition.Topic)
	if err != nil {
		return nil, err
	}
	base, _ := splitStream(partition.Stream)
	switch err := metadata.Topics[partition.Topic].Err; {
	case err != nil && !errors.Is(err, kerr.UnknownTopicOrPartition):
		return nil, err
	case err != nil, streamOf(metadata, partition.Topic) != base: // The same offset would be another record.
		return nil, ErrGone
	}
	client.AddConsumePartitions(map[string]map[int32]kgo.Offset{partition.Topic: {partition.Number: kgo.NewOffset().At(offset)}})
	for {
		fetches := client.PollRecords(ctx, 1)
		if err := fetches.Err(); errors.Is(err, kerr.OffsetOutOfRange) {
			return nil, ErrGone
		} else if err != nil {
			return nil, err
		}
		for record := range fetches.RecordsAll() {
			if record.Offset != offset { // Compacted away.
				return nil, ErrGone
			}
			return record.Value, nil
		}
	}
}
