package kafka

import (
	"encoding/json"
	"time"

	"github.com/twmb/franz-go/pkg/kadm"

	"skyhouse/loader/internal/ingest/deliver"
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
func intentOf(plan deliver.Plan) map[deliver.Partition]commit {
	commits := map[deliver.Partition]commit{}
	id := plan.ID()
	for _, r := range plan.Ranges {
		commits[r.Partition] = commit{r.First, note{noteVersion, r.Stream, id, plan.LoadedAt.UnixMilli(), r.End, r.Records}}
	}
	return commits
}

// wholeIntents returns the batches that the group has announced on all their partitions.
// With a share missing, either the commit failed and nothing was inserted, or the ledger knows the batch.
func wholeIntents(committed kadm.OffsetResponses) []deliver.Plan {
	shares := map[note][]deliver.Range{}
	committed.Each(func(c kadm.OffsetResponse) {
		if n, ours := readNote(c.Metadata); ours && n.Batch != "" {
			batch := note{Batch: n.Batch, LoadedAt: n.LoadedAt}
			shares[batch] = append(shares[batch], deliver.Range{
				Partition: deliver.Partition{Stream: n.Stream, Topic: c.Topic, Number: c.Partition},
				Span:      deliver.Span{First: c.At, End: n.End},
				Records:   n.Records,
			})
		}
	})
	var plans []deliver.Plan
	for batch, ranges := range shares {
		if plan := (deliver.Plan{LoadedAt: time.UnixMilli(batch.LoadedAt), Ranges: ranges}); plan.ID() == batch.Batch {
			plans = append(plans, plan)
		}
	}
	return plans
}
