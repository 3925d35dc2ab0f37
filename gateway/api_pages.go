package gateway

import (
	"net/http"
	"strconv"

	"github.com/go-chi/chi/v5"

	"cdpgateway/internal/control"
	"cdpgateway/internal/driver"
	"cdpgateway/internal/spelling"
)

func (a api) mountPages(router chi.Router) {
	named := func(r *http.Request) (control.PageID, error) {
		return control.PageID{PageID: chi.URLParam(r, "id")}, nil
	}
	filter := func(r *http.Request) (control.ListPagesParams, error) {
		return control.ListPagesParams{SessionID: r.URL.Query().Get("sessionId")}, nil
	}
	router.Post("/v1/pages", endpoint(a, http.StatusCreated, fromBody[control.OpenPageParams](a), a.service.OpenPage))
	router.Get("/v1/pages", endpoint(a, http.StatusOK, filter, a.service.ListPages))
	router.Get("/v1/pages/{id}", endpoint(a, http.StatusOK, named, a.service.GetPage))
	router.Delete("/v1/pages/{id}", endpoint(a, http.StatusNoContent, named, a.service.ClosePage))
	router.Post("/v1/pages/{id}/{command}", a.handle(a.serveCommand))
}

func findCommand(name string) (*driver.Command, error) {
	var names []string
	for i, command := range driver.Commands {
		if command.Name == name {
			return &driver.Commands[i], nil
		}
		names = append(names, command.Name)
	}
	return nil, control.Errorf(notFound, "no such page command; did you mean %q? All are: %v", spelling.Nearest(name, names), names)
}

func (a api) serveCommand(w http.ResponseWriter, r *http.Request) error {
	command, err := findCommand(chi.URLParam(r, "command"))
	if err != nil {
		return err
	}
	params, err := a.body(r)
	if err != nil {
		return err
	}
	result, err := a.service.Run(r.Context(), a.callerOf(r), chi.URLParam(r, "id"), command, params)
	if err != nil {
		return err
	}
	if file, ok := result.(driver.File); ok {
		w.Header().Set("Content-Type", file.MediaType)
		w.Header().Set("Content-Length", strconv.Itoa(len(file.Data)))
		_, _ = w.Write(file.Data)
	} else {
		writeJSON(w, http.StatusOK, result)
	}
	return nil
}
