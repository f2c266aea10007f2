package preview

import (
	"fmt"
	"path/filepath"
	"time"

	"skyhouse/loader/internal/ingest/deliver"
	"skyhouse/loader/internal/ingest/input"
)

// A sample is one batch.
const (
	maxSampleRecords = 100_000
	maxSampleBytes   = 64 << 20
	maxRecordBytes   = 16 << 20
)

// ReadSample decodes a file as `skyhouse load` would.
func ReadSample(path string, format input.Format, target deliver.Target, descriptorSet string) (*deliver.Batch, error) {
	batch, err := deliver.NewBatch(deliver.Config{
		BatchRows: maxSampleRecords, BatchBytes: maxSampleBytes, MaxRecordBytes: maxRecordBytes,
		InsertTimeout: lifetime, DescriptorSet: descriptorSet,
	}, target)
	if err != nil {
		return nil, err
	}
	file, err := input.Open(path, format, maxRecordBytes)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()

	batch.LoadedAt = time.Now()
	partition := deliver.Partition{Stream: "preview", Topic: "file:" + filepath.Base(file.Name())}
	for record, err := range file.Records() {
		if err != nil {
			return nil, err
		}
		if batch.Full() {
			return nil, fmt.Errorf("%s has more than the %d records or %d MiB of JSON that a preview takes: give a part of it",
				file.Name(), maxSampleRecords, maxSampleBytes>>20)
		}
		batch.Add(deliver.Record{
			Partition: partition, Offset: int64(batch.Rows()), Time: batch.LoadedAt,
			Value: record.Bytes, Size: record.Size, JSON: record.JSON,
		})
	}
	if batch.Rows() == 0 {
		return nil, fmt.Errorf("%s holds no records", file.Name())
	}
	return batch, nil
}
