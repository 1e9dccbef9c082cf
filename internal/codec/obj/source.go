package obj

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/zeebo/xxh3"

	"github.com/scenebatch/scenebatch/internal/raw"
)

var errChanged = errors.New("the file changed while it was read")

// plainSource is [plainText] for a file, which is read whole only if it must be converted.
func plainSource(file *io.SectionReader) (*io.SectionReader, error) {
	head := make([]byte, min(file.Size(), chunkSize))
	if err := readFull(file, head); err != nil {
		return nil, err
	}
	if text := plainText(head); bytes.HasSuffix(head, text) && bytes.Contains(text, []byte("\n")) {
		mark := int64(len(head) - len(text))
		return io.NewSectionReader(file, mark, file.Size()-mark), nil
	}
	data := make([]byte, file.Size())
	if err := readFull(file, data); err != nil {
		return nil, err
	}
	return inMemory(plainText(data)), nil
}

func inMemory(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

func readFull(source io.ReaderAt, dst []byte) error {
	n, err := source.ReadAt(dst, 0)
	if n == len(dst) {
		return nil
	} else if errors.Is(err, io.EOF) {
		return errChanged
	}
	return err
}

// split cuts text into chunks of a little over size bytes.
func split(text *io.SectionReader, size int) ([]chunk, error) {
	var chunks []chunk
	lines := bufio.NewReader(nil)
	for start := int64(0); start < text.Size(); {
		end := min(start+int64(size), text.Size())
		lines.Reset(io.NewSectionReader(text, end, text.Size()-end))
		// The first line is cut short, so whether it is continued cannot be told.
		for first, continued := true, true; continued; first = false {
			line, err := lines.ReadBytes('\n')
			if err != nil && !errors.Is(err, io.EOF) {
				return nil, err
			}
			end += int64(len(line))
			_, continued = cutContinuation(line)
			continued = (first || continued) && err == nil
		}
		chunks = append(chunks, chunk{source: io.NewSectionReader(text, start, end-start)})
		start = end
	}
	return chunks, nil
}

// open reads c into a buffer. Later passes rely on what the first one counted,
// so they must find the same text.
func (c *chunk) open(buffer *[]byte) (scanner, error) {
	*buffer = raw.Resize(*buffer, int(c.source.Size()))
	if err := readFull(c.source, *buffer); err != nil {
		return scanner{}, err
	}
	if hash := xxh3.Hash(*buffer); c.hash == nil {
		c.hash = &hash
	} else if hash != *c.hash {
		return scanner{}, errChanged
	}
	return scanner{text: unfold(*buffer), line: c.before.lines}, nil
}
