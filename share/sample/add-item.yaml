appId: dev.crewdeck.notes
name: Add a note
---
- launchApp
- tapOn:
    id: input
- inputText: Buy milk
- tapOn: Send
- assertVisible:
    id: note
    text: Buy milk
