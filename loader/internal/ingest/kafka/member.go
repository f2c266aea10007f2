package kafka

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"skyhouse/loader/internal/common/backoff"
	"skyhouse/loader/internal/common/ledger"
)

const (
	commitTimeout = 10 * time.Second
	leaveTimeout  = 3 * time.Second
	joinTimeout   = 10 * time.Second
)

var errReassigned = errors.New("the partitions were assigned anew")

// An assignment is what a member owns from one rebalance to the next.
type assignment struct {
	// extents runs from the offset where reading starts to the end of the partition at that time.
	extents map[ledger.Partition]ledger.Offsets
	starts  map[ledger.Partition]start
	intents []ledger.Batch
	// landmark was read before all else that comes from the ledger. If it goes, all that is void.
	landmark ledger.Landmark
	// needs is the time of a mask rule or an erasure without which nothing may be loaded, or 0.
	needs int64
}

// A member is one seat in the consumer group. It never holds up a rebalance for an insert:
// the next owner can finish any batch.
type member struct {
	*session
	client *kgo.Client
	cancel context.CancelFunc

	mutex   sync.Mutex
	joined  bool
	current *assignment
}

func (s *session) join(topics []string) (*member, error) {
	ctx, cancel := context.WithCancel(context.Background())
	m := &member{session: s, cancel: cancel}
	var err error
	m.client, err = kgo.NewClient(slices.Concat(s.options, []kgo.Opt{
		kgo.WithContext(ctx),
		kgo.ConsumerGroup(s.group),
		kgo.ConsumeTopics(topics...),
		kgo.ConsumeResetOffset(kgo.NewOffset().AtStart()),
		kgo.FetchMinBytes(min(64<<10, s.config.partitionBytes())),
		kgo.DisableAutoCommit(),
		// An eager balancer restarts every partition from its commit, so no state outlives a rebalance.
		kgo.Balancers(kgo.StickyBalancer()),
		kgo.BlockRebalanceOnPoll(),
		kgo.SessionTimeout(s.config.SessionTimeout),
		kgo.HeartbeatInterval(min(500*time.Millisecond, s.config.SessionTimeout/3)),
		kgo.OnPartitionsAssigned(func(context.Context, *kgo.Client, map[string][]int32) { m.setJoined(true) }),
		kgo.OnPartitionsRevoked(func(context.Context, *kgo.Client, map[string][]int32) { m.setJoined(false) }),
		kgo.OnPartitionsLost(func(context.Context, *kgo.Client, map[string][]int32) { m.setJoined(false) }),
		kgo.AdjustFetchOffsetsFn(m.assign),
	})...)
	if err != nil {
		cancel()
		return nil, fmt.Errorf("join group %s: %w", s.group, err)
	}
	return m, nil
}

// leave hands the partitions over at once, unless the broker is gone.
func (m *member) leave() {
	time.AfterFunc(leaveTimeout, m.cancel)
	m.client.CloseAllowingRebalance()
}

func (m *member) setJoined(joined bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	m.joined, m.current = joined, nil
}

// assign decides where to start each partition, from the same reading of the commits that finds the intents.
func (m *member) assign(ctx context.Context, offsets map[string]map[int32]kgo.Offset) (map[string]map[int32]kgo.Offset, error) {
	landmark, err := backoff.Value(ctx, "ledger", func() (ledger.Landmark, error) { return m.lanes[0].Ledger.Newest(ctx) })
	if err != nil {
		return nil, err
	}
	committed, err := m.readCommits(ctx, m.group)
	if err != nil {
		return nil, err
	}
	extents, err := m.readExtents(ctx)
	if err != nil {
		return nil, err
	}
	starts, err := backoff.Value(ctx, "ledger", func() (map[ledger.Partition]start, error) { return m.readStarts(ctx, committed, extents) })
	if err != nil {
		return nil, err
	}
	a := &assignment{extents: map[ledger.Partition]ledger.Offsets{}, starts: starts, intents: wholeIntents(committed), landmark: landmark}
	if a.needs, err = m.neededProtection(ctx, committed, extents, starts); err != nil {
		return nil, err
	}
	for topic, numbers := range offsets {
		for number := range numbers {
			partition := m.streams.partition(topic, number)
			extent, listed := extents[partition]
			if !listed {
				return nil, fmt.Errorf("%s has no partition %d yet", topic, number)
			}
			from := starts[partition]
			if from.why != "" {
				slog.Warn(from.why, "topic", topic, "partition", number, "offset", from.offset)
			}
			from.offset = max(from.offset, m.bounds[partition].First)
			extent.First = from.offset
			a.extents[partition], numbers[number] = extent, from.kafkaOffset()
		}
	}
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.joined {
		m.current = a
	}
	return offsets, nil
}

// poll returns records with the assignment that they were read under.
func (m *member) poll(ctx context.Context) (kgo.Fetches, *assignment) {
	fetches := m.client.PollFetches(ctx)
	defer m.client.AllowRebalance()
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return fetches, m.current
}

// awaitRebalance returns when the assignment has ended, or when a new member should long have joined.
func (m *member) awaitRebalance(ctx context.Context, ending *assignment) {
	ctx, cancel := context.WithTimeout(ctx, joinTimeout)
	defer cancel()
	for backoff.Sleep(ctx, idlePoll) == nil {
		m.mutex.Lock()
		hasEnded := m.current != ending
		m.mutex.Unlock()
		if hasEnded {
			return
		}
	}
}

// commit stores all the commits, or fails with errReassigned. Kafka checks a member's generation but not
// what it owns, so the mutex keeps a rebalance from falling between our check and the commit.
func (m *member) commit(ctx context.Context, under *assignment, commits map[ledger.Partition]commit) error {
	offsets := map[string]map[int32]kgo.EpochOffset{}
	for partition, c := range commits {
		if offsets[partition.Topic] == nil {
			offsets[partition.Topic] = map[int32]kgo.EpochOffset{}
		}
		offsets[partition.Topic][partition.Number] = kgo.EpochOffset{Epoch: -1, Offset: c.offset}
	}
	withNotes := kgo.PreCommitFnContext(ctx, func(request *kmsg.OffsetCommitRequest) error {
		for _, topic := range request.Topics {
			for i, p := range topic.Partitions {
				text, err := json.Marshal(commits[m.streams.partition(topic.Topic, p.Partition)].note)
				if err != nil {
					return err
				}
				topic.Partitions[i].Metadata = new(string(text))
			}
		}
		return nil
	})
	return backoff.Forever(ctx, "commit", func() (err error) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if m.current != under {
			return backoff.Permanent(errReassigned)
		}
		bounded, cancel := context.WithTimeout(withNotes, commitTimeout)
		defer cancel()
		m.client.CommitOffsetsSync(bounded, offsets, func(_ *kgo.Client, _ *kmsg.OffsetCommitRequest, response *kmsg.OffsetCommitResponse, failure error) {
			if err = failure; err == nil {
				err = firstRefusal(response)
			}
		})
		return err
	})
}

func firstRefusal(response *kmsg.OffsetCommitResponse) error {
	for _, topic := range response.Topics {
		for _, partition := range topic.Partitions {
			if err := kerr.ErrorForCode(partition.ErrorCode); err != nil {
				return fmt.Errorf("%s partition %d: %w", topic.Topic, partition.Partition, err)
			}
		}
	}
	return nil
}
