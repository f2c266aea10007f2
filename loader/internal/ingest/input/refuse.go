package input

import (
	"errors"
	"strings"
)

// KcatAdvice says how to get a topic's records in a form that loads.
const KcatAdvice = "read the topic with `skyhouse run`, or dump JSON with plain `kcat -C -e`, or one protobuf record with `kcat -C -c1 -D ''`"

// otherFormats are what people mistake for a file of records, each known by some bytes near its beginning.
var otherFormats = []struct {
	offset        int
	magic, advice string
}{
	{257, "ustar\x00", "this is a tar archive: unpack it, and name the files in it"},
	{257, "ustar  \x00", "this is a tar archive: unpack it, and name the files in it"},
	{0, "PK\x03\x04", "this is a zip archive: unpack it, and name the files in it"},
	{0, "7z\xbc\xaf\x27\x1c", "this is a 7z archive: unpack it, and name the files in it"},
	{4, "1AY&SY", "this is compressed with bzip2: pipe it through bzcat"},
	{0, "\xfd7zXZ\x00", "this is compressed with xz: pipe it through xzcat"},
	{0, "\x28\xb5\x2f\xfd", "this is compressed with zstd: pipe it through zstdcat"},
	{0, "\x04\x22\x4d\x18", "this is compressed with lz4: pipe it through lz4cat"},
	{0, "\x1f\x8b\x08", "this is compressed with gzip twice: pipe it through zcat"},
	{0, "PAR1", "this is Parquet: export the column payload with FORMAT TSVRaw"},
	{0, "{\x00", notUTF8},
	{0, "[\x00", notUTF8},
	{0, "\x00{", notUTF8},
	{0, "\x00[", notUTF8},
	{0, "\xff\xfe\x00\x00", notUTF8},
	{0, "\x00\x00", "this opens with zero bytes, as Kafka's own log files and kcat's -f %R do: " + KcatAdvice},
}

const notUTF8 = "the text is not UTF-8: convert it with iconv -t UTF-8"

var errUndelimited = errors.New("this is protobuf without length prefixes, but not one whole message: it is cut short, " +
	"or is a kcat dump with several messages or a trailing newline: " + KcatAdvice)

// refuseOtherFormat names what a file is, if its head shows that it is not records.
func refuseOtherFormat(head string) error {
	for _, format := range otherFormats {
		if len(head) > format.offset && strings.HasPrefix(head[format.offset:], format.magic) {
			return errors.New(format.advice)
		}
	}
	return nil
}
