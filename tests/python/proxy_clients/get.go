// SPDX-License-Identifier: MIT

// Gets all of its arguments at once, with the default client.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"sync"
)

func get(url string) {
	response, err := http.Get(url)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	if _, err := io.Copy(io.Discard, response.Body); err != nil || response.StatusCode != 200 {
		log.Fatal(url, ": ", response.Status, ": ", err)
	}
}

func main() {
	var gets sync.WaitGroup
	for _, url := range os.Args[1:] {
		gets.Add(1)
		go func(url string) {
			defer gets.Done()
			get(url)
		}(url)
	}
	gets.Wait()
}
