package files

import (
	"fmt"
	"path/filepath"
	"time"

	"skyhouse/loader/internal/common/ledger"
	"skyhouse/loader/internal/ingest/batch"
	"skyhouse/loader/internal/ingest/input"
)

// A sample is one batch.
const (
	maxSampleRecords = 100_000
	maxSampleBytes   = 64 << 20
	maxRecordBytes   = 16 << 20
	sampleTimeout    = 10 * time.Minute
)

// ReadSample decodes a file as `skyhouse load` would.
func ReadSample(path string, format input.Format, target batch.Target, descriptorSet string) (*batch.Buffer, error) {
	sample, err := batch.NewBuffer(batch.Config{
		BatchRows: maxSampleRecords, BatchBytes: maxSampleBytes, MaxRecordBytes: maxRecordBytes,
		InsertTimeout: sampleTimeout, DescriptorSet: descriptorSet,
	}, target)
	if err != nil {
		return nil, err
	}
	file, err := input.Open(path, format, maxRecordBytes)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if err := refuseWrapper(file, sample); err != nil {
		return nil, err
	}

	sample.LoadedAt = time.Now()
	partition := ledger.Partition{Stream: "preview", Topic: "file:" + filepath.Base(file.Name())}
	for record, err := range file.Records() {
		if err != nil {
			return nil, err
		}
		if sample.Full() {
			return nil, fmt.Errorf("%s has more than the %d records or %d MiB of JSON that a preview takes: give a part of it",
				file.Name(), maxSampleRecords, maxSampleBytes>>20)
		}
		sample.Add(batch.Record{
			Partition: partition, Offset: int64(sample.Rows()), Time: sample.LoadedAt,
			Value: record.Bytes, Size: record.Size, JSON: record.JSON,
		})
	}
	if sample.Rows() == 0 {
		return nil, fmt.Errorf("%s holds no records", file.Name())
	}
	return sample, nil
}
