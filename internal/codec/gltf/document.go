package gltf

import (
	"bytes"
	"cmp"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/tidwall/gjson"

	"github.com/scenebatch/scenebatch/scene"
	"github.com/scenebatch/scenebatch/vertexfmt"
)

// maxNesting is how deep extras, extensions and materials may nest.
const maxNesting = 128

// document is glTF's JSON in lean structs, which decode several times as fast
// as a full model of the format. What scenes keep as JSON stays verbatim.
type document struct {
	Asset              verbatim     `json:"asset"`
	ExtensionsUsed     []string     `json:"extensionsUsed"`
	ExtensionsRequired []string     `json:"extensionsRequired"`
	Scene              *integer     `json:"scene"`
	Scenes             []root       `json:"scenes"`
	Nodes              []node       `json:"nodes"` // stays empty, since they go straight into a scene's
	Meshes             []mesh       `json:"meshes"`
	Accessors          []accessor   `json:"accessors"`
	BufferViews        []bufferView `json:"bufferViews"`
	Buffers            []buffer     `json:"buffers"`
	Materials          []verbatim   `json:"materials"`
	Textures           []verbatim   `json:"textures"`
	Samplers           []verbatim   `json:"samplers"`
	Cameras            []verbatim   `json:"cameras"`
	Images             []image      `json:"images"`
	Skins              []skin       `json:"skins"`
	Animations         []animation  `json:"animations"`
	properties
}

type properties struct {
	Extensions verbatim `json:"extensions"`
	Extras     verbatim `json:"extras"`
}

func (p *properties) scene() scene.Properties {
	kept := scene.Properties{Extras: scene.JSON(p.Extras)}
	if p.Extensions.isObject() { // null and [] stand for none
		kept.Extensions = scene.JSON(p.Extensions)
	}
	return kept
}

type root struct {
	Name  string    `json:"name"`
	Nodes []integer `json:"nodes"`
	properties
}

// node has its most common members first, which is the order that the scan for unknown ones tries.
type node struct {
	Name        string    `json:"name"`
	Mesh        *integer  `json:"mesh"`
	Translation []float64 `json:"translation"`
	Rotation    []float64 `json:"rotation"`
	Scale       []float64 `json:"scale"`
	Camera      *integer  `json:"camera"`
	Skin        *integer  `json:"skin"`
	Children    []integer `json:"children"`
	Matrix      []float64 `json:"matrix"`
	Weights     []float64 `json:"weights"`
	properties
}

type mesh struct {
	Name       string      `json:"name"`
	Primitives []primitive `json:"primitives"`
	Weights    []float64   `json:"weights"`
	properties
}

type primitive struct {
	Attributes map[string]integer   `json:"attributes"`
	Indices    *integer             `json:"indices"`
	Material   *integer             `json:"material"`
	Mode       *integer             `json:"mode"`
	Targets    []map[string]integer `json:"targets"`
	properties
}

type accessor struct {
	Name          string   `json:"name"`
	BufferView    *integer `json:"bufferView"`
	ByteOffset    integer  `json:"byteOffset"`
	ComponentType integer  `json:"componentType"`
	Normalized    bool     `json:"normalized"`
	Count         integer  `json:"count"`
	Type          string   `json:"type"`
	Sparse        *sparse  `json:"sparse"`
	properties

	Min unchecked `json:"min"`
	Max unchecked `json:"max"`

	decoded *vertexfmt.Array // from a Draco stream
}

type sparse struct {
	Count   integer  `json:"count"`
	Indices accessor `json:"indices"`
	Values  accessor `json:"values"`
}

type bufferView struct {
	Name       string  `json:"name"`
	Buffer     integer `json:"buffer"`
	ByteOffset integer `json:"byteOffset"`
	ByteLength integer `json:"byteLength"`
	ByteStride integer `json:"byteStride"`
	Target     integer `json:"target"`
	properties
}

type buffer struct {
	URI        string  `json:"uri"`
	ByteLength integer `json:"byteLength"`
	properties
}

type image struct {
	Name       string   `json:"name"`
	URI        string   `json:"uri"`
	MimeType   string   `json:"mimeType"`
	BufferView *integer `json:"bufferView"`
	properties
}

type skin struct {
	Name                string    `json:"name"`
	Joints              []integer `json:"joints"`
	Skeleton            *integer  `json:"skeleton"`
	InverseBindMatrices *integer  `json:"inverseBindMatrices"`
	properties
}

type animation struct {
	Name     string `json:"name"`
	Channels []struct {
		Sampler integer `json:"sampler"`
		Target  struct {
			Node *integer `json:"node"`
			Path string   `json:"path"`
			properties
		} `json:"target"`
		properties
	} `json:"channels"`
	Samplers []struct {
		Input         integer `json:"input"`
		Output        integer `json:"output"`
		Interpolation string  `json:"interpolation"`
		properties
	} `json:"samplers"`
	properties
}

// integer is an index or a size. JSON may spell one as 3.0 or 3e0.
type integer float64

// invalid stands for an integer that is negative, fractional or huge. It is out of every range.
const invalid = -2

func (i integer) int() int {
	if i < 0 || i > min(1<<48, math.MaxInt) || i != integer(int(i)) {
		return invalid
	}
	return int(i)
}

// optional returns scene.None for an absent index, which some exporters write as -1.
func (i *integer) optional() int {
	if i == nil || *i == -1 {
		return scene.None
	}
	return i.int()
}

func ints(list []integer) []int {
	if len(list) == 0 {
		return nil
	}
	out := make([]int, len(list))
	for i, value := range list {
		out[i] = value.int()
	}
	return out
}

// verbatim is a JSON value as it was written.
type verbatim string

func (v verbatim) isObject() bool { return v != "" && v[0] == '{' }

func (v *verbatim) UnmarshalJSON(text []byte) error {
	*v = verbatim(text)
	return checkVerbatim(string(*v))
}

// checkVerbatim makes sure that a value which the decoder only skipped is safe to walk and to write out.
func checkVerbatim(text string) error {
	for i, depth, quoted := 0, 0, false; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == ']' || c == '}':
			depth--
		case c == '[' || c == '{':
			depth++
			if depth > maxNesting {
				return errTooDeep
			}
		}
	}
	if !gjson.Valid(text) {
		return fmt.Errorf("malformed value %.40s", text)
	}
	return nil
}

var errTooDeep = fmt.Errorf("the JSON nests deeper than the limit of %d levels", maxNesting)

func (d *decoder) parse(ctx context.Context, text []byte) error {
	d.document = new(document)
	err := d.decodeText(ctx, text)
	version := gjson.Get(string(d.Asset), "version")
	if err != nil {
		version = gjson.GetBytes(text, "asset.version")
	}
	switch {
	case version.Exists() && version.Float() < 2:
		return errVersion1
	case errors.Is(err, errDamaged):
		return explain(text)
	case err != nil:
		return err
	case !version.Exists():
		return errors.New("this JSON is not glTF: it has no asset.version")
	case version.Float() >= 3 || gjson.Get(string(d.Asset), "minVersion").Float() > 2:
		return fmt.Errorf("this is glTF %s, and glTF 2.0 is needed", version)
	}
	return nil
}

// explain decodes once more with the standard library, whose errors say where they are.
func explain(text []byte) error {
	located := stdjson.Unmarshal(text, new(document))
	if syntax, ok := errors.AsType[*stdjson.SyntaxError](located); ok {
		line := 1 + bytes.Count(text[:min(syntax.Offset, int64(len(text)))], []byte("\n"))
		return fmt.Errorf("the JSON is damaged in line %d, at byte %d: %w", line, syntax.Offset, syntax)
	}
	if wrong, ok := errors.AsType[*stdjson.UnmarshalTypeError](located); ok {
		return fmt.Errorf("%s cannot be a JSON %s", cmp.Or(wrong.Field, "an element"), wrong.Value)
	}
	return cmp.Or(located, errDamaged)
}
