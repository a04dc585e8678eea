package vehicles

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/slipstream/slipstream/internal/textfile"
)

// maxTuningBytes is several hundred times the size of a complete file.
const maxTuningBytes = 1 << 20

// tuningFormat is the version of the file format. A file without the key format is version 1.
const tuningFormat = 1

// tuningHeader holds the keys that determine how the rest of a file is read.
type tuningHeader struct {
	Format int    `toml:"format"`
	Base   string `toml:"base,omitempty"`
}

// tuningPreview is decoded before the base is applied. Its pointers distinguish a missing key from 0.
type tuningPreview struct {
	tuningHeader
	Engine struct {
		Torque []struct {
			RPM    *float64 `toml:"rpm"`
			Torque *float64 `toml:"nm"`
		} `toml:"torque"`
	} `toml:"engine"`
}

type tuningFile struct {
	tuningHeader
	Tuning
}

// Preset returns the tuning named hatchback, gt or van.
func Preset(name string) (Tuning, error) {
	for _, tuning := range []Tuning{Hatchback(), GT(), Van()} {
		if strings.EqualFold(name, tuning.Name) {
			return tuning, nil
		}
	}
	return Tuning{}, fmt.Errorf("there is no preset %q: choose hatchback, gt or van", name)
}

// ReadTuning reads a tuning in TOML. Omitted keys take their values from the preset that the key
// base names, or from [Hatchback] if there is none.
func ReadTuning(r io.Reader) (Tuning, error) {
	if r == nil {
		return Tuning{}, errors.New("vehicles: ReadTuning: r is nil")
	}
	content, err := io.ReadAll(textfile.NewReader(r, maxTuningBytes))
	if err != nil {
		return Tuning{}, err
	}
	if err := checkTuningKeys(content); err != nil {
		return Tuning{}, err
	}
	preview := tuningPreview{tuningHeader: tuningHeader{Base: "hatchback"}}
	if err := toml.Unmarshal(content, &preview); err != nil {
		return Tuning{}, formatDecodeError(err)
	}
	var file tuningFile
	if file.Tuning, err = Preset(preview.Base); err != nil {
		return Tuning{}, fmt.Errorf("base: %w", err)
	}
	for i, point := range preview.Engine.Torque {
		if point.RPM == nil || point.Torque == nil {
			return Tuning{}, fmt.Errorf("engine.torque[%d] must have both rpm and nm, as in { rpm = 3000, nm = 250 }", i)
		}
	}
	if preview.Engine.Torque != nil {
		file.Engine.Torque = nil // The points of a file replace those of its base.
	}
	if err := toml.Unmarshal(content, &file); err != nil {
		return Tuning{}, formatDecodeError(err)
	}
	return file.Tuning, file.Validate()
}

// Write writes every value of the tuning, in the format that [ReadTuning] reads.
func (t Tuning) Write(w io.Writer) error {
	if w == nil {
		return errors.New("vehicles: Tuning.Write: w is nil")
	}
	return toml.NewEncoder(w).Encode(tuningFile{tuningHeader{Format: tuningFormat}, t})
}

// formatDecodeError returns an error of the TOML decoder as one line, with its line number.
func formatDecodeError(err error) error {
	if decodeError, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := decodeError.Position()
		message := strings.TrimPrefix(decodeError.Error(), "toml: ")
		if cause, _, isTypeError := strings.Cut(message, " into struct field "); isTypeError { // The rest names Go types.
			message = cause + " as the value of this key; see Tuning.Write or `vehicle-demo tuning gt` for the expected type"
		}
		return fmt.Errorf("line %d: %s", line, message)
	}
	return err
}
