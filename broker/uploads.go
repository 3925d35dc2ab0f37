package broker

import (
	"io"

	"cdpgateway/internal/cdp"
)

// Upload stores a file under the session's quota, and returns the path that its
// clients may give to a file input. See package files for the errors.
func (s *Session) Upload(name string, content io.Reader) (string, error) {
	return s.store.Upload(name, content)
}

// stageFiles replaces the paths in holder's "files" by the session's own copies.
func (s *Session) stageFiles(holder cdp.Value) (cdp.Value, error) {
	named := holder.Get("files")
	if named.Kind() != cdp.Array {
		return holder, nil // Chromium refuses any other type
	}
	staged := []string{}
	for path := range named.Items() {
		own, err := s.store.Stage(path.Text())
		if err != nil {
			return nil, &refusal{shown: err.Error(), logged: "a file is outside [files].upload_roots, unreadable or over the quota"}
		}
		staged = append(staged, own)
	}
	return holder.With("files", staged), nil
}

func stageInputFiles(s *Session, cmd *command) (err error) {
	cmd.params, err = s.stageFiles(cmd.params)
	return err
}

func stageDraggedFiles(s *Session, cmd *command) error {
	data, err := s.stageFiles(cmd.params.Get("data"))
	cmd.params = cmd.params.With("data", data)
	return err
}
