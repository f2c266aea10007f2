package kafka

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/ingest/batch"
	"skyhouse/loader/internal/ingest/deliver"
)

// Refill loads again, outside any group, what the tables lack of the batches from Kafka that are marked short.
func Refill(ctx context.Context, connection Connection, db database.Config, batching batch.Config, target batch.Target) error {
	writer, err := deliver.Open(ctx, db, batching, target)
	if err != nil {
		return err
	}
	defer writer.Close()
	short, err := writer.Ledger.Short(ctx)
	var topics []string
	for _, b := range slices.DeleteFunc(short, func(b ledger.Batch) bool { return !isFromKafka(b) }) {
		for _, r := range b.Ranges {
			topics = append(topics, r.Topic)
		}
	}
	if err != nil || len(topics) == 0 {
		return err
	}
	topics = slices.Compact(slices.Sorted(slices.Values(topics)))
	options, err := connection.Options()
	if err != nil {
		return err
	}
	client, err := kgo.NewClient(options...)
	if err != nil {
		return fmt.Errorf("--brokers: %w", err)
	}
	defer client.Close()
	s := &session{loader: &loader{config: Config{Connection: connection, Topics: topics}, options: options, admin: kadm.NewClient(client)}}
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.streams, err = s.readStreams(starting); err != nil {
		return err
	}
	return writer.Refill(ctx, refiller{&worker{session: s, lane: lane{topics: topics, Writer: writer}}})
}

// isFromKafka relies on file:NAME and retry:TOPIC, since no topic has a colon in its name.
func isFromKafka(b ledger.Batch) bool { return !strings.Contains(b.Ranges[0].Topic, ":") }

// A refiller is a worker without partitions of its own.
type refiller struct{ *worker }

func (refiller) Owns(b ledger.Batch) bool { return isFromKafka(b) }
