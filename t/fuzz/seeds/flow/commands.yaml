appId: org.shop
env: {A: "${B || 1}"}
onFlowStart: [launchApp]
---
- tapOn: &send {text: Send, below: {id: a}, point: "5%,5%", traits: square, containsDescendants: [b]}
- repeat: {times: 2, while: {visible: *send}, commands: [back, {pressKey: Enter}]}
- runFlow: {when: {platform: Android}, file: flow.yaml}
- swipe: {start: "1,2", end: "3,4"}
- travel: {points: ["0,0", "1,1"]}
- evalScript: ${faker.name().firstName()}
- addMedia: [a.png]
