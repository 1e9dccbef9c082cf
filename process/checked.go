package process

import (
	"bytes"
	"encoding/gob"

	"github.com/scenebatch/scenebatch/internal/codec/assetdir"
)

// encodeChecked returns a value as a gob, followed by the hash of that.
func encodeChecked[T any](value *T) ([]byte, error) {
	var body bytes.Buffer
	err := gob.NewEncoder(&body).Encode(value)
	return append(body.Bytes(), assetdir.Hash(body.Bytes())...), err
}

// decodeChecked returns nil for data that is damaged, or was cut short by a kill.
func decodeChecked[T any](data []byte) *T {
	body, value := data[:max(0, len(data)-len(assetdir.Hash(nil)))], new(T)
	if string(data[len(body):]) != assetdir.Hash(body) || gob.NewDecoder(bytes.NewReader(body)).Decode(value) != nil {
		return nil
	}
	return value
}
