// Command gen writes docs/cdp-support.json to the path that it is given.
package main

import (
	"log"
	"os"

	"cdpgateway/allowlist"
)

func main() {
	text, err := allowlist.SupportJSON()
	if err == nil {
		err = os.WriteFile(os.Args[len(os.Args)-1], text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
