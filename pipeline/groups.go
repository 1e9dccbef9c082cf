package pipeline

import (
	"context"
	"errors"
)

func (r *run) intoBundles(context.Context) error {
	return errors.New("several models cannot share a bundle yet; use -o FOLDER/")
}
