package allowlist

// domains is the allowlist. A method or event that it does not give a capability
// is refused or withheld. Parameter rules for these methods are in rules.go.
var domains = map[string]domain{
	"Accessibility": {
		methods: needing{
			pageRead: `disable enable getAXNodeAndAncestors getChildAXNodes getFullAXTree getPartialAXTree getRootAXNode
				queryAXTree`,
		},
		events: needing{pageRead: `loadComplete nodesUpdated`},
	},
	"Ads": {
		methods: needing{pageRead: `getAdMetrics getAdScripts`},
	},
	"Animation": {
		methods: needing{
			pageRead:  `disable enable getCurrentTime getPlaybackRate releaseAnimations resolveAnimation`,
			pageWrite: `seekAnimations setPaused setPlaybackRate setTiming`,
		},
		events: needing{pageRead: `animationCanceled animationCreated animationStarted animationUpdated`},
	},
	"Audits": {
		methods: needing{pageRead: `checkFormsIssues disable enable getEncodedResponse`},
		events:  needing{pageRead: `issueAdded`},
	},
	"Browser": {
		methods: needing{
			download:     `cancelDownload setDownloadBehavior`,
			sessionWrite: `close setContentsSize setWindowBounds`,
			sessionRead:  `getVersion getWindowBounds getWindowForTarget`,
			mutate:       `grantPermissions resetPermissions setPermission`,
		},
		events: needing{download: `downloadProgress downloadWillBegin`},
		refused: because{
			wholeBrowser: `addMockCamera addPrivacySandboxEnrollmentOverride crash crashGpuProcess executeBrowserCommand
				getBrowserCommandLine getGlobalPrivacyControl getHistogram getHistograms setDockTile setGlobalPrivacyControl`,
		},
	},
	"CSS": {
		// Style can make a script element editable, so that typed text runs. Writing it counts as script.
		methods: needing{
			script: `addRule createStyleSheet setContainerQueryConditionText setContainerQueryText
				setEffectivePropertyValueForNode setKeyframeKey setMediaText setNavigationText setPropertyRulePropertyName
				setRuleSelector setScopeText setStyleSheetText setStyleTexts setSupportsText`,
			pageRead: `collectClassNames disable enable getAnimatedStylesForNode getBackgroundColors getComputedStyleForNode
				getEnvironmentVariables getInlineStylesForNode getLayersForNode getLocationForSelector getLonghandProperties
				getMatchedStylesForNode getMediaQueries getPlatformFontsForNode getStyleSheetText resolveValues
				startRuleUsageTracking stopRuleUsageTracking takeComputedStyleUpdates takeCoverageDelta
				trackComputedStyleUpdates trackComputedStyleUpdatesForNode`,
			pageWrite: `forcePseudoState forceStartingStyle setLocalFontsEnabled`,
		},
		events: needing{
			pageRead: `computedStyleUpdated fontsUpdated mediaQueryResultChanged styleSheetAdded styleSheetChanged
				styleSheetRemoved`,
		},
	},
	"CacheStorage": {
		methods: needing{
			sessionWrite: `deleteCache deleteEntry`,
			storage:      `requestCacheNames requestCachedResponse requestEntries`,
		},
	},
	"Console": {
		methods: needing{pageRead: `clearMessages disable enable`},
		events:  needing{pageRead: `messageAdded`},
	},
	"CrashReportContext": {
		methods: needing{pageRead: `getEntries`},
	},
	"DOM": {
		methods: needing{
			pageWrite: `clearTextMarkers focus forceShowInterest forceShowPopover hideHighlight highlightNode highlightRect
				removeNode scrollIntoViewIfNeeded setInspectedNode setTextMarker`,
			pageRead: `collectClassNamesFromSubtree describeNode disable discardSearchResults enable getAnchorElement getAttributes
				getBoxModel getContainerForNode getContentQuads getDetachedDomNodes getDocument getElementByRelation
				getFlattenedDocument getFrameOwner getImplicitAnchorCandidates getNodeForLocation getNodeStackTraces
				getNodesForSubtreeByStyle getOuterHTML getQueryingDescendantsForContainer getRelayoutBoundary
				getSearchResults getTopLayerElements performSearch pushNodeByPathToFrontend pushNodesByBackendIdsToFrontend
				querySelector querySelectorAll requestChildNodes requestNode resolveNode setNodeStackTracesEnabled`,
			script: `copyTo markUndoableState moveTo redo removeAttribute setAttributeValue setAttributesAsText setNodeName
				setNodeValue setOuterHTML undo`,
			upload: `setFileInputFiles`,
		},
		events: needing{
			pageRead: `adRelatedStateUpdated adoptedStyleSheetsModified affectedByStartingStylesFlagUpdated attributeModified
				attributeRemoved characterDataModified childNodeCountUpdated childNodeInserted childNodeRemoved
				distributedNodesUpdated documentUpdated inlineStyleInvalidated pseudoElementAdded pseudoElementRemoved
				scrollableFlagUpdated setChildNodes shadowRootPopped shadowRootPushed topLayerElementsUpdated`,
		},
		refused: because{hostFiles: `getFileInfo`},
	},
	"DOMDebugger": {
		methods: needing{
			script: `getEventListeners removeDOMBreakpoint removeEventListenerBreakpoint removeInstrumentationBreakpoint
				removeXHRBreakpoint setBreakOnCSPViolation setDOMBreakpoint setEventListenerBreakpoint
				setInstrumentationBreakpoint setXHRBreakpoint`,
		},
	},
	"DOMSnapshot": {
		methods: needing{pageRead: `captureSnapshot disable enable getSnapshot`},
	},
	"DOMStorage": {
		methods: needing{
			script:  `clear removeDOMStorageItem setDOMStorageItem`,
			storage: `disable enable getDOMStorageItems`,
		},
		events: needing{
			storage: `domStorageItemAdded domStorageItemRemoved domStorageItemUpdated domStorageItemsCleared`,
		},
	},
	"Debugger": {
		methods: needing{
			script: `continueToLocation disable disassembleWasmModule enable evaluateOnCallFrame getPossibleBreakpoints
				getScriptSource getStackTrace getWasmBytecode nextWasmDisassemblyChunk pause pauseOnAsyncCall
				removeBreakpoint restartFrame resume searchInContent setAsyncCallStackDepth setBlackboxExecutionContexts
				setBlackboxPatterns setBlackboxedRanges setBreakpoint setBreakpointByUrl setBreakpointOnFunctionCall
				setBreakpointsActive setInstrumentationBreakpoint setPauseOnExceptions setReturnValue setScriptSource
				setSkipAllPauses setVariableValue stepInto stepOut stepOver`,
		},
		events: needing{script: `breakpointResolved paused resumed scriptFailedToParse scriptParsed`},
	},
	"DeviceOrientation": {
		methods: needing{mutate: `clearDeviceOrientationOverride setDeviceOrientationOverride`},
	},
	"Emulation": {
		methods: needing{
			pageRead: `canEmulate getOverriddenSensorInformation getScreenInfos`,
			mutate: `clearDeviceMetricsOverride clearDevicePostureOverride clearDisplayFeaturesOverride clearGeolocationOverride
				clearIdleOverride resetPageScaleFactor setAutoDarkModeOverride setAutomationOverride setCPUThrottlingRate
				setDataSaverOverride setDefaultBackgroundColorOverride setDeviceMetricsOverride setDevicePostureOverride
				setDisabledImageTypes setDisplayFeaturesOverride setDocumentCookieDisabled setEmitTouchEventsForMouse
				setEmulatedMedia setEmulatedOSTextScale setEmulatedVisionDeficiency setFocusEmulationEnabled
				setGeolocationOverride setHardwareConcurrencyOverride setIdleOverride setLocaleOverride
				setNavigatorOverrides setPageScaleFactor setSafeAreaInsetsOverride setScriptExecutionDisabled
				setScrollbarsHidden setSensorOverrideEnabled setSensorOverrideReadings
				setSmallViewportHeightDifferenceOverride setTimezoneOverride setTouchEmulationEnabled setUserAgentOverride
				setVirtualKeyboardGeometryOverride setVirtualTimePolicy setVisibleSize`,
		},
		events: needing{mutate: `screenOrientationLockChanged virtualTimeBudgetExpired`},
		refused: because{
			wholeBrowser: `addScreen removeScreen setPrimaryScreen updateScreen`,
			unreviewed:   `setCPUPerformanceOverride setPressureSourceOverrideEnabled setPressureStateOverride`,
		},
	},
	"EventBreakpoints": {
		methods: needing{script: `disable removeInstrumentationBreakpoint setInstrumentationBreakpoint`},
	},
	"Fetch": {
		methods: needing{
			pageWrite: `continueRequest continueResponse continueWithAuth disable enable failRequest`,
			script:    `fulfillRequest`,
			pageRead:  `getResponseBody takeResponseBodyAsStream`,
		},
		events: needing{pageWrite: `authRequired requestPaused`},
	},
	"FileSystem": {
		methods: needing{storage: `getDirectory`},
	},
	"HeapProfiler": {
		methods: needing{
			script: `addInspectedHeapObject getHeapObjectId getObjectByHeapObjectId getSamplingProfile startSampling
				startTrackingHeapObjects stopSampling stopTrackingHeapObjects takeHeapSnapshot`,
			pageWrite: `collectGarbage`,
			pageRead:  `disable enable`,
		},
		events: needing{
			script: `addHeapSnapshotChunk heapStatsUpdate lastSeenObjectId reportHeapSnapshotProgress resetProfiles`,
		},
	},
	"IO": {
		methods: needing{
			sessionRead: `close read`,
			script:      `resolveBlob`,
		},
	},
	"IndexedDB": {
		methods: needing{
			sessionWrite: `clearObjectStore deleteDatabase deleteObjectStoreEntries`,
			pageRead:     `disable enable`,
			storage:      `getMetadata requestData requestDatabase requestDatabaseNames`,
		},
	},
	"Input": {
		methods: needing{
			pageWrite: `cancelDragging dispatchDragEvent dispatchKeyEvent dispatchMouseEvent dispatchTouchEvent
				emulateTouchFromMouseEvent imeSetComposition insertText setIgnoreInputEvents setInterceptDrags
				synthesizePinchGesture synthesizeScrollGesture synthesizeTapGesture`,
		},
		events: needing{pageWrite: `dragIntercepted`},
	},
	"Inspector": {
		methods: needing{pageRead: `disable enable`},
		events:  needing{sessionRead: `detached targetCrashed targetReloadedAfterCrash workerScriptLoaded`},
	},
	"LayerTree": {
		methods: needing{
			pageRead: `compositingReasons disable enable`,
			capture:  `makeSnapshot profileSnapshot releaseSnapshot replaySnapshot snapshotCommandLog`,
		},
		events:  needing{pageRead: `layerPainted layerTreeDidChange`},
		refused: because{rawInput: `loadSnapshot`},
	},
	"Log": {
		methods: needing{pageRead: `clear disable enable startViolationsReport stopViolationsReport`},
		events:  needing{pageRead: `entryAdded`},
	},
	"Media": {
		methods: needing{pageRead: `disable enable`},
		events: needing{
			pageRead: `playerCreated playerErrorsRaised playerEventsAdded playerMessagesLogged playerPropertiesChanged`,
		},
	},
	"Memory": {
		methods: needing{pageRead: `getDOMCounters`},
		refused: because{
			wholeBrowser: `forciblyPurgeJavaScriptMemory getAllTimeSamplingProfile getBrowserSamplingProfile
				getDOMCountersForLeakDetection getSamplingProfile prepareForLeakDetection setPressureNotificationsSuppressed
				simulatePressureNotification startSampling stopSampling`,
		},
	},
	"Network": {
		methods: needing{
			pageRead: `canClearBrowserCache canClearBrowserCookies canEmulateNetworkConditions disable enable enableReportingApi
				fetchSchemefulSite getCertificate getRequestPostData getResponseBody getSecurityIsolationStatus
				searchInResponseBody setAttachDebugStack streamResourceContent`,
			sessionWrite: `clearBrowserCache clearBrowserCookies deleteCookies setCookie setCookies`,
			mutate: `emulateNetworkConditions emulateNetworkConditionsByRule overrideNetworkState setBlockedURLs
				setBypassServiceWorker setCacheDisabled setCookieControls setExtraHTTPHeaders setUserAgentOverride`,
			storage:   `getAllCookies getCookies`,
			script:    `loadNetworkResource`,
			pageWrite: `replayXHR`,
		},
		events: needing{
			pageRead: `dataReceived directTCPSocketAborted directTCPSocketChunkReceived directTCPSocketChunkSent
				directTCPSocketClosed directTCPSocketCreated directTCPSocketOpened directUDPSocketAborted
				directUDPSocketChunkReceived directUDPSocketChunkSent directUDPSocketClosed directUDPSocketCreated
				directUDPSocketJoinedMulticastGroup directUDPSocketLeftMulticastGroup directUDPSocketOpened
				eventSourceMessageReceived loadingFailed loadingFinished policyUpdated reportingApiEndpointsChangedForOrigin
				reportingApiReportAdded reportingApiReportUpdated requestServedFromCache requestWillBeSent
				requestWillBeSentExtraInfo resourceChangedPriority responseReceived responseReceivedEarlyHints
				responseReceivedExtraInfo signedExchangeReceived trustTokenOperationDone webSocketClosed webSocketCreated
				webSocketFrameError webSocketFrameReceived webSocketFrameSent webSocketHandshakeResponseReceived
				webSocketWillSendHandshakeRequest webTransportClosed webTransportConnectionEstablished webTransportCreated`,
		},
		refused: because{
			wholeBrowser: `configureDurableMessages`,
			unreviewed:   `deleteDeviceBoundSession enableDeviceBoundSessions`,
		},
	},
	"Overlay": {
		methods: needing{
			pageRead: `disable enable getGridHighlightObjectsForTest getHighlightObjectForTest getSourceOrderHighlightObjectForTest`,
			pageWrite: `hideHighlight highlightFrame highlightNode highlightQuad highlightRect highlightSourceOrder setInspectMode
				setPausedInDebuggerMessage setShowAdHighlights setShowContainerQueryOverlays setShowDebugBorders
				setShowDisplayCutout setShowFPSCounter setShowFlexOverlays setShowGridOverlays setShowHinge
				setShowHitTestBorders setShowInspectedElementAnchor setShowIsolatedElements setShowLayoutShiftRegions
				setShowPaintRects setShowScrollBottleneckRects setShowScrollSnapOverlays setShowViewportSizeOnResize
				setShowWebVitals setShowWindowControlsOverlay`,
		},
		events: needing{
			pageRead: `inspectModeCanceled inspectNodeRequested inspectPanelShowRequested inspectedElementWindowRestored
				nodeHighlightRequested screenshotRequested`,
		},
	},
	"Page": {
		methods: needing{
			script: `addScriptToEvaluateOnLoad addScriptToEvaluateOnNewDocument crash removeScriptToEvaluateOnLoad
				removeScriptToEvaluateOnNewDocument setBypassCSP setDocumentContent`,
			pageWrite: `bringToFront handleJavaScriptDialog navigate navigateToHistoryEntry reload resetNavigationHistory
				setInterceptFileChooserDialog setWebLifecycleState stopLoading waitForDebugger`,
			capture: `captureScreenshot captureSnapshot printToPDF screencastFrameAck startScreenRecording startScreencast
				stopScreenRecording stopScreencast`,
			mutate: `clearDeviceMetricsOverride clearDeviceOrientationOverride clearGeolocationOverride setAdBlockingEnabled
				setDeviceMetricsOverride setDeviceOrientationOverride setFontFamilies setFontSizes setGeolocationOverride
				setPrerenderingAllowed setTouchEmulationEnabled`,
			sessionWrite: `close deleteCookie`,
			pageRead: `createIsolatedWorld disable enable getAdScriptAncestry getAnnotatedPageContent getAppId getAppManifest
				getFrameTree getInstallabilityErrors getLayoutMetrics getManifestIcons getNavigationHistory getOriginTrials
				getPermissionsPolicyState getResourceContent getResourceTree searchInResource setLifecycleEventsEnabled`,
			download: `setDownloadBehavior`,
		},
		events: needing{
			pageRead: `backForwardCacheNotUsed documentOpened domContentEventFired fileChooserOpened frameAttached
				frameClearedScheduledNavigation frameDetached frameNavigated frameRequestedNavigation frameResized
				frameScheduledNavigation frameStartedLoading frameStartedNavigating frameStoppedLoading
				frameSubtreeWillBeDetached interstitialHidden interstitialShown javascriptDialogClosed
				javascriptDialogOpening lifecycleEvent loadEventFired navigatedWithinDocument windowOpen`,
			download: `downloadProgress downloadWillBegin`,
			capture:  `screencastFrame screencastVisibilityChanged`,
		},
		refused: because{
			rawInput: `addCompilationCache`,
			unreviewed: `clearCompilationCache generateTestReport getSiblingSubApps getSubApps produceCompilationCache
				setRPHRegistrationMode setSPCTransactionMode`,
		},
	},
	"Performance": {
		methods: needing{pageRead: `disable enable getMetrics setTimeDomain`},
		events:  needing{pageRead: `metrics`},
	},
	"PerformanceTimeline": {
		methods: needing{pageRead: `enable`},
		events:  needing{pageRead: `timelineEventAdded`},
	},
	"Preload": {
		methods: needing{pageRead: `disable enable`},
		events: needing{
			pageRead: `prefetchStatusUpdated preloadEnabledStateUpdated preloadingAttemptSourcesUpdated prerenderStatusUpdated
				ruleSetRemoved ruleSetUpdated`,
		},
	},
	"Profiler": {
		methods: needing{
			capture: `disable enable getBestEffortCoverage setSamplingInterval start startPreciseCoverage stop stopPreciseCoverage
				takePreciseCoverage`,
		},
		events: needing{capture: `consoleProfileFinished consoleProfileStarted preciseCoverageDeltaUpdate`},
	},
	"Runtime": {
		methods: needing{
			script: `addBinding awaitPromise callFunctionOn compileScript evaluate getExceptionDetails getProperties
				globalLexicalScopeNames queryObjects removeBinding runScript setAsyncCallStackDepth
				setCustomObjectFormatterEnabled setMaxCallStackSizeToCapture terminateExecution`,
			pageRead:    `disable discardConsoleEntries enable getHeapUsage getIsolateId releaseObject releaseObjectGroup`,
			sessionRead: `runIfWaitingForDebugger`,
		},
		events: needing{
			pageRead: `bindingCalled consoleAPICalled exceptionRevoked exceptionThrown executionContextCreated
				executionContextDestroyed executionContextsCleared inspectRequested`,
		},
	},
	"Schema": {
		methods: needing{sessionRead: `getDomains`},
	},
	"Security": {
		methods: needing{
			pageRead: `disable enable`,
			mutate:   `setIgnoreCertificateErrors`,
		},
		events:  needing{pageRead: `securityStateChanged visibleSecurityStateChanged`},
		refused: because{wholeBrowser: `handleCertificateError setOverrideCertificateErrors`},
	},
	"ServiceWorker": {
		methods: needing{
			sessionWrite: `deliverPushMessage dispatchPeriodicSyncEvent dispatchSyncEvent setForceUpdateOnPageLoad skipWaiting
				startWorker stopAllWorkers stopWorker unregister updateRegistration`,
			pageRead: `disable enable`,
		},
		events: needing{pageRead: `workerErrorReported workerRegistrationUpdated workerVersionUpdated`},
	},
	"Storage": {
		methods: needing{
			sessionWrite: `clearCookies clearDataForOrigin clearDataForStorageKey deleteStorageBucket setCookies`,
			storage:      `getCookies`,
			pageRead: `getStorageKey getStorageKeyForFrame getUsageAndQuota setStorageBucketTracking trackCacheStorageForOrigin
				trackCacheStorageForStorageKey trackIndexedDBForOrigin trackIndexedDBForStorageKey
				untrackCacheStorageForOrigin untrackCacheStorageForStorageKey untrackIndexedDBForOrigin
				untrackIndexedDBForStorageKey`,
			mutate: `overrideQuotaForOrigin`,
		},
		events: needing{
			storage:  `cacheStorageContentUpdated indexedDBContentUpdated`,
			pageRead: `cacheStorageListUpdated indexedDBListUpdated storageBucketCreatedOrUpdated storageBucketDeleted`,
		},
		refused: because{
			unreviewed: `clearPrivateVerificationTokens clearTrustTokens deletePrivateVerificationToken getPrivateVerificationTokens
				getPrivateVerificationTokensIssuerConfigs getTrustTokens runBounceTrackingMitigations
				setPrivateVerificationTokensTracking`,
		},
	},
	"Target": {
		methods: needing{
			sessionWrite: `activateTarget closeTarget createBrowserContext createTarget disposeBrowserContext`,
			sessionRead: `attachToBrowserTarget attachToTarget detachFromTarget getBrowserContexts getTargetInfo getTargets
				setAutoAttach setDiscoverTargets`,
		},
		events: needing{
			sessionRead: `attachedToTarget detachedFromTarget targetCrashed targetCreated targetDestroyed targetInfoChanged`,
		},
		refused: because{
			unreviewed: `autoAttachRelated`,
			unfiltered: `exposeDevToolsProtocol getDevToolsTarget openDevTools sendMessageToTarget setRemoteLocations`,
		},
	},
	"Tracing": {
		methods: needing{
			script: `end getCategories getTrackEventDescriptor recordClockSyncMarker requestMemoryDump start`,
		},
		events: needing{script: `bufferUsage dataCollected tracingComplete`},
	},
	"WebAudio": {
		methods: needing{pageRead: `disable enable getRealtimeData`},
		events: needing{
			pageRead: `audioListenerCreated audioListenerWillBeDestroyed audioNodeCreated audioNodeWillBeDestroyed
				audioParamCreated audioParamWillBeDestroyed contextChanged contextCreated contextWillBeDestroyed
				nodeParamConnected nodeParamDisconnected nodesConnected nodesDisconnected`,
		},
	},
	"WebAuthn": {
		methods: needing{
			mutate: `addCredential addVirtualAuthenticator clearCredentials disable enable removeCredential
				removeVirtualAuthenticator setAutomaticPresenceSimulation setCredentialProperties setResponseOverrideBits
				setUserVerified`,
			storage: `getCredential getCredentials`,
		},
		events: needing{mutate: `credentialAdded credentialAsserted credentialDeleted credentialUpdated`},
	},
	"WebMCP": {
		methods: needing{
			pageWrite: `cancelInvocation invokeTool`,
			pageRead:  `disable enable`,
		},
		events: needing{pageRead: `toolInvoked toolResponded toolsAdded toolsRemoved`},
	},
}

// unsupportedDomains are refused whole.
var unsupportedDomains = map[string]reason{
	"Autofill":             unreviewed,
	"BackgroundService":    unreviewed,
	"BluetoothEmulation":   hostDevices,
	"Cast":                 hostNetwork,
	"DeviceAccess":         hostDevices,
	"DigitalCredentials":   unreviewed,
	"Extensions":           hostFiles,
	"FedCm":                unreviewed,
	"FindInPage":           unreviewed,
	"HeadlessExperimental": unreviewed,
	"PWA":                  hostFiles,
	"SmartCardEmulation":   unreviewed,
	"SystemInfo":           hostFacts,
	"Tethering":            hostNetwork,
}
