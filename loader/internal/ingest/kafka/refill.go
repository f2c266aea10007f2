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
	if err != nil {
		return err
	}
	var ranges []ledger.Range
	for _, b := range slices.DeleteFunc(short, func(b ledger.Batch) bool { return !isFromKafka(b) }) {
		ranges = append(ranges, b.Ranges...)
	}
	return withRefiller(ctx, connection, writer, ranges, func(r refiller) error { return writer.Refill(ctx, r) })
}

// Reread returns the records of a batch, read outside any group, or nil if they are not to be had from Kafka.
func Reread(ctx context.Context, connection Connection, batching batch.Config, target batch.Target, b ledger.Batch) (records *batch.Buffer, err error) {
	buffer, err := batch.NewBuffer(batching, target)
	if err != nil || !isFromKafka(b) {
		return nil, err
	}
	err = withRefiller(ctx, connection, &deliver.Writer{Buffer: buffer}, b.Ranges, func(r refiller) error {
		obstacle, err := r.reread(ctx, b)
		if buffer.LoadedAt = b.LoadedAt; obstacle == "" {
			records = buffer
		}
		return err
	})
	return records, err
}

// withRefiller calls do with a reader of the topics of some ranges, if there are any.
func withRefiller(ctx context.Context, connection Connection, writer *deliver.Writer, ranges []ledger.Range, do func(refiller) error) error {
	var topics []string
	for _, r := range ranges {
		topics = append(topics, r.Topic)
	}
	if len(topics) == 0 {
		return nil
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
	return do(refiller{&worker{session: s, lane: lane{topics: topics, Writer: writer}}})
}

// isFromKafka relies on file:NAME and retry:TOPIC, since no topic has a colon in its name.
func isFromKafka(b ledger.Batch) bool { return !strings.Contains(b.Ranges[0].Topic, ":") }

// A refiller is a worker without partitions of its own.
type refiller struct{ *worker }

func (r refiller) Owns(b ledger.Batch) bool {
	return !slices.ContainsFunc(b.Ranges, func(part ledger.Range) bool { return !slices.Contains(r.topics, part.Topic) })
}
