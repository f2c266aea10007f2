package kafka

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"skyhouse/loader/internal/common/ledger"

	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kerr"
)

// streams maps each topic to its identity. A recreated topic reuses offsets, and under
// the old identity its records would be dropped as already loaded.
type streams map[string]string

func (s streams) partition(topic string, number int32) ledger.Partition {
	return ledger.Partition{Stream: s[topic], Topic: topic, Number: number}
}

// clusterKey holds the id of the cluster, which is the name of no topic.
const clusterKey = ""

// withoutID is the identity that a topic had before Kafka 2.8.
func (s streams) withoutID(topic string) string { return s[clusterKey] + "/" + topic }

// isOf reports whether a stream in the ledger is of the topic that has this name now.
func (s streams) isOf(stream, topic string) bool {
	base, _ := splitStream(stream)
	return base == s[topic] || base == s.withoutID(topic)
}

// splitStream takes apart ID@GENERATION. A partition gets a new generation when Kafka reuses its offsets.
func splitStream(stream string) (base string, generation int32) {
	base, suffix, _ := strings.Cut(stream, "@")
	number, _ := strconv.ParseInt(suffix, 10, 32)
	return base, int32(number)
}

func (l *loader) readStreams(ctx context.Context) (streams, error) {
	metadata, err := l.admin.Metadata(ctx, l.config.allTopics()...)
	if err != nil {
		return nil, fmt.Errorf("cannot read from Kafka at %s (%w): check --brokers, and the --kafka-tls and --kafka-sasl flags",
			strings.Join(l.config.Brokers, ","), err)
	}
	found := streams{clusterKey: metadata.Cluster}
	for _, name := range l.config.allTopics() {
		switch topic, listed := metadata.Topics[name]; {
		case !listed || errors.Is(topic.Err, kerr.UnknownTopicOrPartition):
			return nil, fmt.Errorf("topic %s does not exist: create it, or name another with --topic", name)
		case topic.Err != nil:
			return nil, fmt.Errorf("topic %s: %w", name, topic.Err)
		default:
			found[name] = streamOf(metadata, name)
		}
	}
	return found, nil
}

func streamOf(metadata kadm.Metadata, topic string) string {
	if id := metadata.Topics[topic].ID; id != (kadm.TopicID{}) {
		return id.String()
	}
	return metadata.Cluster + "/" + topic // Brokers before 2.8 have no topic ids.
}

// readExtents returns the offsets that can be read now in each partition.
func (s *session) readExtents(ctx context.Context) (map[ledger.Partition]ledger.Offsets, error) {
	starts, err := s.admin.ListStartOffsets(ctx, s.config.allTopics()...)
	if err = errors.Join(err, starts.Error()); err != nil {
		return nil, fmt.Errorf("list first offsets: %w", err)
	}
	ends, err := s.admin.ListCommittedOffsets(ctx, s.config.allTopics()...)
	if err = errors.Join(err, ends.Error()); err != nil {
		return nil, fmt.Errorf("list last offsets: %w", err)
	}
	extents := map[ledger.Partition]ledger.Offsets{}
	ends.Each(func(end kadm.ListedOffset) {
		start, _ := starts.Lookup(end.Topic, end.Partition)
		extents[s.streams.partition(end.Topic, end.Partition)] = ledger.Offsets{First: start.Offset, End: end.Offset}
	})
	return extents, nil
}

func (l *loader) readCommits(ctx context.Context, group string) (kadm.OffsetResponses, error) {
	committed, err := l.admin.FetchOffsets(ctx, group)
	if errors.Is(err, kerr.GroupIDNotFound) {
		return nil, nil
	}
	if err = errors.Join(err, committed.Error()); err != nil {
		return nil, fmt.Errorf("read the offsets of group %s: %w", group, err)
	}
	return committed, nil
}
