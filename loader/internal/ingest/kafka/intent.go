package kafka

import (
	"encoding/json"
	"time"

	"skyhouse/loader/internal/common/ledger"

	"github.com/twmb/franz-go/pkg/kadm"
)

// noteVersion tells our commit metadata from that of other tools, and from later formats.
const noteVersion = 1

// A note is the metadata of one partition's commit.
//
// With a Batch it is that partition's share of an intent: the batch starts at the committed
// offset and stops before End. No note lists other partitions, so their number has no limit.
type note struct {
	Version  int    `json:"skyhouse"`
	Stream   string `json:"stream"`
	Batch    string `json:"batch,omitempty"`
	LoadedAt int64  `json:"loaded_at,omitempty"`
	End      int64  `json:"end,omitempty"`
	Records  uint64 `json:"records,omitempty"`
	// Trail is missing from the notes of the first release.
	Trail *trail `json:"trail,omitempty"`
	// ProtectedAt is when the newest mask rule or erasure was made, in epoch milliseconds.
	ProtectedAt int64 `json:"protected_at,omitempty"`
}

// A trail lets the next owner test a commit against the ledger. A database may be restored or made again under a group that stays.
type trail struct {
	// Start is where the group began, or where an operator put it. From is how far the ledger went then.
	Start int64 `json:"start"`
	From  int64 `json:"from,omitempty"`
	// Loaded is the end of the last range that the ledger had, at the time At in epoch seconds.
	Loaded int64 `json:"loaded,omitempty"`
	At     int64 `json:"at,omitempty"`
}

// A commit is an offset with its note.
type commit struct {
	offset int64
	note   note
}

// readNote returns false for a commit that was not made by a loader.
func readNote(metadata string) (n note, ours bool) {
	err := json.Unmarshal([]byte(metadata), &n)
	return n, err == nil && n.Version == noteVersion
}

// intentOf returns the commits that announce a batch.
func (w *worker) intentOf(b ledger.Batch) map[ledger.Partition]commit {
	commits := map[ledger.Partition]commit{}
	id := b.ID()
	for _, r := range b.Ranges {
		partition := w.streams.partition(r.Topic, r.Number)
		commits[partition] = commit{r.First, note{noteVersion, r.Stream, id, b.LoadedAt.UnixMilli(), r.End, r.Records, new(w.cursors[partition].trail), w.protectedAt}}
	}
	return commits
}

// wholeIntents returns the batches that the group has announced on all their partitions.
// With a share missing, either the commit failed and nothing was inserted, or the ledger knows the batch.
func wholeIntents(committed kadm.OffsetResponses) []ledger.Batch {
	shares := map[note][]ledger.Range{}
	committed.Each(func(c kadm.OffsetResponse) {
		if n, ours := readNote(c.Metadata); ours && n.Batch != "" {
			name := note{Batch: n.Batch, LoadedAt: n.LoadedAt}
			shares[name] = append(shares[name], ledger.Range{
				Partition: ledger.Partition{Stream: n.Stream, Topic: c.Topic, Number: c.Partition},
				Offsets:   ledger.Offsets{First: c.At, End: n.End},
				Records:   n.Records,
			})
		}
	})
	var batches []ledger.Batch
	for name, ranges := range shares {
		if b := (ledger.Batch{LoadedAt: time.UnixMilli(name.LoadedAt), Ranges: ranges}); b.ID() == name.Batch {
			batches = append(batches, b)
		}
	}
	return batches
}
