//go:build !linux && !darwin

package assetdir

import "errors"

func exchange(_, _ string) error {
	return errors.ErrUnsupported
}
