// Package kafka reads Kafka into the landing tables, as one or more members of a consumer group.
// docs/explanation/delivery.md explains the protocol.
package kafka

import (
	"errors"
	"slices"
	"time"

	"skyhouse/loader/internal/common/database"
	"skyhouse/loader/internal/ingest/batch"

	"github.com/twmb/franz-go/pkg/kgo"
)

// Config says what to read and how.
type Config struct {
	Connection `embed:""`

	Topics         []string      `name:"topic" default:"sw-trace-segments" placeholder:"NAME" help:"Topics of protobuf segments, or an empty text for none. Default: ${default}."`
	LogTopics      []string      `name:"log-topic" placeholder:"NAME" help:"Topics of protobuf logs."`
	JSONLogTopics  []string      `name:"json-log-topic" placeholder:"NAME" help:"Topics of JSON logs."`
	JVMTopics      []string      `name:"jvm-topic" placeholder:"NAME" help:"Topics of JVM metrics, such as skywalking-metrics."`
	MeterTopics    []string      `name:"meter-topic" placeholder:"NAME" help:"Topics of meters, such as skywalking-meters."`
	Group          string        `placeholder:"NAME" help:"Consumer group. A new one starts at the earliest offset. Default: skyhouse for the database obs_dw, else skyhouse-DATABASE."`
	Drain          bool          `help:"Exit once all that was in the topics at the start is loaded."`
	From           time.Time     `placeholder:"TIME" help:"Load only from this Kafka time on, such as 2026-03-01T08:00:00Z, and exit. The group is left alone."`
	To             time.Time     `placeholder:"TIME" help:"Load only up to this Kafka time, and exit. The group is left alone."`
	Workers        int           `default:"2" help:"Most batches in flight for each landing table. All workers but one join the group only while there is a backlog."`
	BatchWait      time.Duration `placeholder:"DURATION" help:"Longest time that a record waits for its batch to fill, unless there is a backlog to fill it from. Default: 4s, or 10s below 500 records a second."`
	FetchBytes     int32         `default:"1048576" help:"Most compressed bytes in one answer of a broker. A partition gets a quarter of them."`
	SessionTimeout time.Duration `default:"20s" help:"How long the partitions of a dead loader wait for another."`
}

// Validate refuses flags that contradict each other.
func (c Config) Validate() error {
	topics := c.allTopics()
	switch {
	case len(topics) == 0:
		return errors.New("nothing to read: give --topic, --log-topic, --json-log-topic, --jvm-topic or --meter-topic")
	case len(slices.Compact(slices.Sorted(slices.Values(topics)))) < len(topics):
		return errors.New("a topic is named twice among --topic and the other flags for topics")
	case c.Workers < 1 || c.FetchBytes < 1:
		return errors.New("--workers and --fetch-bytes must be above 0")
	case c.BatchWait < 0:
		return errors.New("--batch-wait must not be negative")
	case c.SessionTimeout < time.Second:
		return errors.New("--session-timeout must be at least 1s")
	case !c.To.IsZero() && !c.From.Before(c.To):
		return errors.New("--from must be before --to")
	}
	return c.Connection.Validate()
}

// waitOf is how long a batch with so many rows may gather. A small insert costs nearly as much as one of thousands.
func (c Config) waitOf(rows int) time.Duration {
	const usual, whenLight, leastRows = 4 * time.Second, 10 * time.Second, 2000
	switch {
	case c.BatchWait > 0:
		return c.BatchWait
	case rows < leastRows:
		return whenLight
	}
	return usual
}

// DefaultGroup keeps the loaders of two databases from sharing out the partitions between them.
func DefaultGroup(databaseName string) string {
	if databaseName == database.DefaultName {
		return "skyhouse"
	}
	return "skyhouse-" + databaseName
}

// Bounded reports whether the run ends by itself.
func (c Config) Bounded() bool { return c.Drain || c.fills() }

// fills reports whether a range of time is loaded beside the group, not by it.
func (c Config) fills() bool { return !c.From.IsZero() || !c.To.IsZero() }

func (c Config) topicsOf(target batch.Target) []string {
	topics := map[batch.Target][]string{
		batch.Segments: c.Topics, batch.Logs: slices.Concat(c.LogTopics, c.JSONLogTopics), batch.JVM: c.JVMTopics, batch.Meters: c.MeterTopics,
	}[target]
	return slices.DeleteFunc(slices.Clone(topics), func(topic string) bool { return topic == "" })
}

func (c Config) allTopics() (topics []string) {
	for _, target := range batch.Targets {
		topics = append(topics, c.topicsOf(target)...)
	}
	return topics
}

const partitionsPerFetch = 4

// partitionBytes lets no partition fill an answer, so a backlog is read from several in step.
// A batch then spans fewer minutes and holds more of each trace, and both make it smaller.
func (c Config) partitionBytes() int32 { return max(c.FetchBytes/partitionsPerFetch, 1) }

func (c Config) clientOptions() ([]kgo.Opt, error) {
	options, err := c.Options()
	return append(options, kgo.FetchMaxBytes(c.FetchBytes), kgo.FetchMaxPartitionBytes(c.partitionBytes())), err
}
