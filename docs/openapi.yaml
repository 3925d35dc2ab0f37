openapi: 3.0.3
info:
  title: CDP gateway HTTP API
  version: "1"
  description: >-
    Sessions, pages, page commands, files and tokens. A request with an unknown field is refused.
    The same listener serves MCP at /v1/mcp, which mcp.md describes.
servers:
  - url: http://127.0.0.1:7777
security:
  - bearer: []

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the process is up
      security: []
      responses:
        "200":
          description: It is.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Error" }
  /readyz:
    get:
      operationId: readiness
      summary: Whether the gateway should get new clients
      description: >-
        Answers 503 while it drains, cannot start its browser or cannot check tokens. Being full is no reason.
      security: []
      responses:
        "200":
          description: It should.
          content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } }
        default: { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      operationId: metrics
      summary: Prometheus metrics
      description: >-
        Needs authority:admin.
      responses:
        "200":
          description: The text exposition format.
          content: { text/plain: { schema: { type: string } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/sessions:
    post:
      operationId: openSession
      summary: Open a session with no page
      description: >-
        Needs session:write.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/OpenSession" } } }
      responses:
        "201":
          description: The session.
          content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      operationId: listSessions
      summary: List sessions, oldest first
      description: >-
        Needs session:read.
      responses:
        "200":
          description: The caller's sessions; with authority:admin, everyone's.
          content: { application/json: { schema: { $ref: "#/components/schemas/Sessions" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/sessions/{id}:
    parameters:
      - { $ref: "#/components/parameters/id" }
    get:
      operationId: getSession
      summary: Describe a session, and restart its idle time
      description: >-
        Needs session:read.
      responses:
        "200":
          description: The session.
          content: { application/json: { schema: { $ref: "#/components/schemas/Session" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: closeSession
      summary: Close a session, with its pages, files and CDP clients
      description: >-
        Needs session:write.
      responses:
        "204": { description: Closed. }
        default: { $ref: "#/components/responses/Error" }
  /v1/sessions/{id}/downloads:
    parameters:
      - { $ref: "#/components/parameters/id" }
    get:
      operationId: listDownloads
      summary: List a session's downloads, oldest first
      description: >-
        Needs file:download.
      parameters:
        - name: wait
          in: query
          description: First wait, up to 30 s, until this many downloads have ended.
          schema: { type: integer, minimum: 0 }
      responses:
        "200":
          description: The downloads.
          content: { application/json: { schema: { $ref: "#/components/schemas/Downloads" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/sessions/{id}/downloads/{guid}:
    parameters:
      - { $ref: "#/components/parameters/id" }
      - { name: guid, in: path, required: true, schema: { type: string } }
    get:
      operationId: readDownload
      summary: Fetch a completed download
      description: >-
        Needs file:download.
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
        "206":
          description: The part that a Range header asked for.
          content:
            application/octet-stream: { schema: { type: string, format: binary } }
        "416": { description: The range lies outside the file. }
        default: { $ref: "#/components/responses/Error" }
  /v1/sessions/{id}/uploads/{name}:
    parameters:
      - { $ref: "#/components/parameters/id" }
      - { name: name, in: path, required: true, schema: { type: string } }
    put:
      operationId: putUpload
      summary: Store a file in a session
      description: >-
        Needs file:upload.
      requestBody:
        content: { application/octet-stream: { schema: { type: string, format: binary } } }
      responses:
        "201":
          description: Where the file is.
          content: { application/json: { schema: { $ref: "#/components/schemas/Upload" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages:
    post:
      operationId: openPage
      summary: Open a page
      description: >-
        If the URL does not load, no page is left. Needs session:write and page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/OpenPage" } } }
      responses:
        "201":
          description: The page.
          content: { application/json: { schema: { $ref: "#/components/schemas/Page" } } }
        default: { $ref: "#/components/responses/Error" }
    get:
      operationId: listPages
      summary: List pages with their live URL and title
      description: >-
        Needs page:read.
      parameters:
        - { name: sessionId, in: query, schema: { type: string } }
      responses:
        "200":
          description: The pages.
          content: { application/json: { schema: { $ref: "#/components/schemas/Pages" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}:
    parameters:
      - { $ref: "#/components/parameters/id" }
    get:
      operationId: getPage
      summary: Describe a page
      description: >-
        Needs page:read.
      responses:
        "200":
          description: The page.
          content: { application/json: { schema: { $ref: "#/components/schemas/Page" } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      operationId: closePage
      summary: Close a page
      description: >-
        Needs session:write and page:write.
      responses:
        "204": { description: Closed. }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/navigate:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: navigate
      summary: Load a URL
      description: >-
        Needs page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Navigate" } } }
      responses:
        "200":
          description: Where the page ended up.
          content: { application/json: { schema: { $ref: "#/components/schemas/Navigation" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/activate:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: activate
      summary: Bring the page to the front
      description: >-
        Needs page:write.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Limit" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/snapshot:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: snapshot
      summary: Read the accessibility tree
      description: >-
        Needs page:read.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Read" } } }
      responses:
        "200":
          description: The tree.
          content: { application/json: { schema: { $ref: "#/components/schemas/Snapshot" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/text:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: text
      summary: Read visible text, or a field's value
      description: >-
        Needs page:read.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Read" } } }
      responses:
        "200":
          description: The text.
          content: { application/json: { schema: { $ref: "#/components/schemas/Text" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/wait-for:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: waitFor
      summary: Wait for an element, text or URL
      description: >-
        Needs page:read.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/WaitFor" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/click:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: click
      summary: Click an element
      description: >-
        Needs page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Click" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/fill:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: fill
      summary: Replace the text of a field
      description: >-
        Needs page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Fill" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/select:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: select
      summary: Choose options of a select
      description: >-
        Needs page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Select" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/press:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: press
      summary: Press a key or chord
      description: >-
        Needs page:write.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Press" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/upload:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: upload
      summary: Give uploaded files to a file input, or to the chooser that an element opens
      description: >-
        Needs page:write and file:upload.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/SetFiles" } } }
      responses:
        "200":
          description: Done.
          content: { application/json: { schema: { $ref: "#/components/schemas/Outcome" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/screenshot:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: screenshot
      summary: Capture the viewport, the page or an element
      description: >-
        Needs artifact:capture.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/Screenshot" } } }
      responses:
        "200":
          description: The image.
          content:
            image/png: { schema: { type: string, format: binary } }
            image/jpeg: { schema: { type: string, format: binary } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/pdf:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: pdf
      summary: Print the page
      description: >-
        Needs artifact:capture.
      requestBody:
        content: { application/json: { schema: { $ref: "#/components/schemas/PDF" } } }
      responses:
        "200":
          description: The document.
          content:
            application/pdf: { schema: { type: string, format: binary } }
        default: { $ref: "#/components/responses/Error" }
  /v1/pages/{id}/evaluate:
    parameters:
      - { $ref: "#/components/parameters/id" }
    post:
      operationId: evaluate
      summary: Evaluate a JavaScript expression
      description: >-
        Needs javascript:evaluate, and a session whose executionPolicy.javascriptEvaluation is on.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/Evaluate" } } }
      responses:
        "200":
          description: Its value.
          content: { application/json: { schema: { $ref: "#/components/schemas/Evaluation" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/tokens:
    post:
      operationId: mintToken
      summary: Mint a token
      description: >-
        It can do no more, and last no longer, than the caller's. Needs authority:admin.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/MintToken" } } }
      responses:
        "201":
          description: The token.
          content: { application/json: { schema: { $ref: "#/components/schemas/Token" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/tokens/revoke:
    post:
      operationId: revokeToken
      summary: Revoke a token, or all that a principal holds so far
      description: >-
        Needs authority:admin.
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/RevokeToken" } } }
      responses:
        "204": { description: Revoked. }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer, bearerFormat: JWT }
  parameters:
    id: { name: id, in: path, required: true, schema: { type: string } }
  responses:
    Error:
      description: A failure. api.md gives each code's status.
      content: { application/json: { schema: { $ref: "#/components/schemas/Error" } } }

  schemas:
    # Parts of requests
    Limit:
      type: object
      properties:
        timeoutMs: { type: integer, minimum: 1, maximum: 300000, description: "Default: 10000 for commands on an element, else 30000." }
    Target:
      type: object
      description: An element, named by one of ref, role, label and selector.
      properties:
        ref: { type: string, description: From a snapshot. Only a ref reaches into a frame. }
        role: { type: string, description: An ARIA role. }
        name: { type: string, description: "With role: the accessible name, or a part of it in any case." }
        label: { type: string, description: "A control's label, or a part of it in any case." }
        selector: { type: string, description: CSS. It reaches into open shadow roots. }
        exact: { type: boolean, description: "Match only the whole name or label, in the same case." }
        nth: { type: integer, minimum: 0, description: "Which of several matches. Without it, several are an error." }
    Read:
      allOf:
        - $ref: "#/components/schemas/Target"
        - $ref: "#/components/schemas/Limit"
    Action:
      allOf:
        - $ref: "#/components/schemas/Read"
      properties:
        acceptDialogs: { type: boolean, description: Accept confirm and prompt dialogs. By default they are dismissed. }
        promptAnswer: { type: string, description: Accept dialogs and answer a prompt with this text. }
    WaitUntil: { type: string, enum: [load, domcontentloaded, commit], default: load }
    ExecutionPolicy:
      type: object
      additionalProperties: false
      properties:
        javascriptEvaluation: { type: boolean, default: false }

    # Requests
    OpenSession:
      type: object
      properties:
        executionPolicy: { $ref: "#/components/schemas/ExecutionPolicy" }
    OpenPage:
      allOf:
        - $ref: "#/components/schemas/Limit"
      required: [sessionId]
      properties:
        sessionId: { type: string }
        url: { type: string, description: "http, https or about:blank." }
        waitUntil: { $ref: "#/components/schemas/WaitUntil" }
    Navigate:
      allOf:
        - $ref: "#/components/schemas/Limit"
      required: [url]
      properties:
        url: { type: string, description: "http, https or about:blank." }
        waitUntil: { $ref: "#/components/schemas/WaitUntil" }
    WaitFor:
      allOf:
        - $ref: "#/components/schemas/Action"
      properties:
        text: { type: string, description: "In the element, or without one in the page. Case and runs of white space are ignored." }
        state: { type: string, enum: [visible, hidden, attached, detached], default: visible }
        url: { type: string, description: "Text that the page's URL must contain." }
    Click:
      allOf:
        - $ref: "#/components/schemas/Action"
      properties:
        button: { type: string, enum: [left, right, middle], default: left }
        double: { type: boolean }
    Fill:
      allOf:
        - $ref: "#/components/schemas/Action"
      required: [text]
      properties:
        text: { type: string }
        submit: { type: boolean, description: "Press Enter afterwards." }
    Select:
      allOf:
        - $ref: "#/components/schemas/Action"
      properties:
        value: { type: string, description: "An option's value or label." }
        values: { type: array, items: { type: string }, description: "In place of value, for a multiple select." }
    Press:
      allOf:
        - $ref: "#/components/schemas/Action"
      required: [key]
      properties:
        key: { type: string, description: "A name such as Enter, a or KeyA, or a chord such as Control+a." }
    SetFiles:
      allOf:
        - $ref: "#/components/schemas/Action"
      required: [paths]
      properties:
        paths: { type: array, minItems: 1, items: { type: string }, description: Paths that uploads answered. }
    Screenshot:
      allOf:
        - $ref: "#/components/schemas/Read"
      properties:
        fullPage: { type: boolean }
        format: { type: string, enum: [png, jpeg], default: png }
        quality: { type: integer, minimum: 0, maximum: 100, description: For jpeg. }
    PDF:
      allOf:
        - $ref: "#/components/schemas/Limit"
      properties:
        paper: { type: string, enum: [letter, legal, tabloid, a3, a4, a5], description: "By default the size in the page's CSS, or letter." }
        landscape: { type: boolean }
        printBackground: { type: boolean }
        pageRanges: { type: string, example: "1-3,5" }
    Evaluate:
      allOf:
        - $ref: "#/components/schemas/Limit"
      required: [expression]
      properties:
        expression: { type: string, description: "Runs in the page's own world. A promise is awaited." }
    MintToken:
      type: object
      required: [principal]
      properties:
        principal: { type: string }
        capabilities: { type: array, items: { type: string }, description: By default the default ones that the caller holds. }
        ttlSeconds: { type: integer, minimum: 1, description: "By default 12 hours, or what is left of the caller's token." }
    RevokeToken:
      type: object
      properties:
        token: { type: string }
        principal: { type: string, description: "In place of token." }

    # Answers
    Status:
      type: object
      additionalProperties: false
      required: [status]
      properties:
        status: { type: string, enum: [ok] }
    Session:
      type: object
      additionalProperties: false
      required: [id, principal, createdAt, executionPolicy, ephemeral, privateNetwork, sockets, pages]
      properties:
        id: { type: string }
        principal: { type: string }
        createdAt: { type: string, format: date-time }
        executionPolicy: { $ref: "#/components/schemas/ExecutionPolicy" }
        ephemeral: { type: boolean, description: "It ends with its last socket." }
        privateNetwork: { type: boolean, description: "Its browser may reach loopback and private addresses." }
        sockets: { type: integer }
        pages: { type: integer }
        webSocketDebuggerUrl: { type: string, description: "Absent while CDP is off." }
    Sessions:
      type: object
      additionalProperties: false
      required: [sessions]
      properties:
        sessions: { type: array, items: { $ref: "#/components/schemas/Session" } }
    Page:
      type: object
      additionalProperties: false
      required: [id, sessionId, url, title]
      properties:
        id: { type: string, description: "The CDP target id." }
        sessionId: { type: string }
        url: { type: string }
        title: { type: string }
        status: { type: integer, description: "The HTTP status of the document that this request loaded." }
    Pages:
      type: object
      additionalProperties: false
      required: [pages]
      properties:
        pages: { type: array, items: { $ref: "#/components/schemas/Page" } }
    Dialog:
      type: object
      additionalProperties: false
      required: [type, message, accepted]
      properties:
        type: { type: string, enum: [alert, confirm, prompt, beforeunload] }
        message: { type: string }
        accepted: { type: boolean }
    Navigation:
      type: object
      additionalProperties: false
      required: [url, title]
      properties:
        url: { type: string }
        title: { type: string }
        status: { type: integer, description: "The HTTP status of the document that this request loaded." }
        download: { type: boolean, description: "The URL started a download, and the page stayed where it was." }
        dialogs: { type: array, items: { $ref: "#/components/schemas/Dialog" } }
    Outcome:
      type: object
      additionalProperties: false
      required: [url]
      properties:
        url: { type: string }
        dialogs: { type: array, items: { $ref: "#/components/schemas/Dialog" } }
        loading: { type: boolean, description: "The action began a navigation that had not finished when time ran out." }
        loadFailed: { type: boolean, description: "The page shows the browser's error page in place of url." }
        values: { type: array, items: { type: string }, description: The values that select chose. }
    Snapshot:
      type: object
      additionalProperties: false
      required: [url, title, snapshot]
      properties:
        url: { type: string }
        title: { type: string }
        snapshot: { type: string, description: "One element a line." }
        dialogs: { type: array, items: { $ref: "#/components/schemas/Dialog" } }
    Text:
      type: object
      additionalProperties: false
      required: [text]
      properties:
        text: { type: string }
        dialogs: { type: array, items: { $ref: "#/components/schemas/Dialog" } }
    Evaluation:
      type: object
      additionalProperties: false
      required: [value]
      properties:
        value: { nullable: true, description: Any JSON value. }
        unserializable: { type: string, description: "A value that JSON lacks, such as undefined, NaN or 1n. Then value is null." }
    Download:
      type: object
      additionalProperties: false
      required: [guid, url, filename, state, size]
      properties:
        guid: { type: string }
        url: { type: string }
        filename: { type: string, description: "The page's suggestion." }
        state: { type: string, enum: [inProgress, completed, canceled] }
        size: { type: integer, format: int64 }
        problem: { type: string, description: "Why the gateway canceled it." }
    Downloads:
      type: object
      additionalProperties: false
      required: [downloads]
      properties:
        downloads: { type: array, items: { $ref: "#/components/schemas/Download" } }
    Upload:
      type: object
      additionalProperties: false
      required: [path]
      properties:
        path: { type: string, description: "For the upload command, or Puppeteer's uploadFile." }
    Token:
      type: object
      additionalProperties: false
      required: [token, id, principal, capabilities, expiresAt]
      properties:
        token: { type: string }
        id: { type: string }
        principal: { type: string }
        capabilities: { type: array, items: { type: string } }
        expiresAt: { type: string, format: date-time }
    Candidate:
      type: object
      additionalProperties: false
      required: [ref, role, name, element]
      properties:
        ref: { type: string }
        role: { type: string }
        name: { type: string }
        element: { type: string, description: "Its tag and main attributes." }
    Failure:
      type: object
      additionalProperties: false
      required: [code, message]
      properties:
        code:
          type: string
          enum: [invalid_argument, unauthorized, missing_capability, script_disabled, forbidden, refused,
            not_found, session_not_found, page_not_found, download_not_found, method_not_allowed,
            page_crashed, stale_reference, too_large, element_not_found, ambiguous_element,
            unsuitable_element, timeout, navigation_failed, evaluation_failed, browser_error,
            busy, internal, unavailable, interrupted]
        message: { type: string, description: "The cause and the remedy. Its wording may change." }
        capabilities: { type: array, items: { type: string }, description: Those that the token lacks. }
        candidates: { type: array, items: { $ref: "#/components/schemas/Candidate" }, description: The first ten matches of an ambiguous element. }
        lastText: { type: string, description: "What a wait for text last read." }
    Error:
      type: object
      additionalProperties: false
      required: [error]
      properties:
        error: { $ref: "#/components/schemas/Failure" }
