package ledger

import "context"

// Holes returns the offsets between two loaded ranges of which the ledger knows nothing, unless someone has acknowledged them.
func (l *Ledger) Holes(ctx context.Context) ([]Range, error) {
	return l.ranges(ctx, `
		SELECT stream_id, topic, partition, first_offset, end_offset
		FROM loading_holes
		WHERE landing_table = ? AND NOT is_acknowledged
		ORDER BY ALL`, l.table)
}

// Landed returns the offsets of a hole that the landing table has although the ledger does not.
func (l *Ledger) Landed(ctx context.Context, hole Range) (landed OffsetSet, err error) {
	ranges, err := l.ranges(ctx, `
		SELECT any(stream_id), any(kafka_topic), any(kafka_partition), min(kafka_offset) AS first, max(kafka_offset) + 1
		FROM (SELECT * FROM landed_records WHERE stream_id = ? AND kafka_partition = ? AND kafka_offset >= ? AND kafka_offset < ?)
		GROUP BY loaded_at, batch_id
		ORDER BY first`, hole.Stream, hole.Number, hole.First, hole.End)
	for _, r := range ranges {
		landed = landed.add(r.Offsets)
	}
	return landed, err
}

func (l *Ledger) ranges(ctx context.Context, query string, arguments ...any) (ranges []Range, err error) {
	ctx, cancel := consistently(ctx)
	defer cancel()
	rows, err := l.conn.Query(ctx, query, arguments...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		var r Range
		if err := rows.Scan(&r.Stream, &r.Topic, &r.Number, &r.First, &r.End); err != nil {
			return nil, err
		}
		ranges = append(ranges, r)
	}
	return ranges, rows.Err()
}

// NoteVacant tells the ledger of offsets that have nothing to load, so that they are no hole.
func (l *Ledger) NoteVacant(ctx context.Context, ranges []Range, why string) error {
	if len(ranges) == 0 {
		return nil
	}
	return l.Note(ctx, Batch{LoadedAt: l.Now(), Ranges: ranges}, Attempt{Mark: Vacant, Error: why}, Withdrawn)
}
