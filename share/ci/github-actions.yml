# Copy to .github/workflows/ in your app's repository. It runs your flows on three emulators.
# Set the repository variable CREWDECK_REPOSITORY to the OWNER/NAME that you take crewdeck from.
# This workflow has not been run yet.
name: flows

on: [push, pull_request]

permissions:
  contents: read

env:
  API: 34
  APK: app/build/outputs/apk/debug/app-debug.apk
  FLOWS: .maestro

jobs:
  flows:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.CREWDECK_REPOSITORY }}
          path: .crewdeck
      - name: Build crewdeck
        run: |
          make -C .crewdeck test T=t/json.bats
          echo "$PWD/.crewdeck/build/bin" >>"$GITHUB_PATH"
      - name: Build the app
        run: ./gradlew assembleDebug
      - name: Install the emulator and the image
        run: |
          sudo chmod 666 /dev/kvm
          sudo apt-get install -y libpulse0
          cd-setup -H --yes --images "$API"

      # A snapshot trusts one adb key, which is part of its own key, so that is cached first.
      - uses: actions/cache@v4
        with:
          path: ~/.android/adbkey*
          key: adbkey
      - name: Find the snapshot's key
        id: snapshot
        run: echo "key=$(cd-avd -H key --image "$API")" >>"$GITHUB_OUTPUT"
      - uses: actions/cache@v4
        with:
          path: ~/.android/avd/crewdeck-*
          key: snapshot-${{ steps.snapshot.outputs.key }}

      - name: Run the flows
        run: |
          cd-up --count 3 --api "$API" |
            cd-install -s - "$APK" |
            cd-flow -H -s - --format junit --output report.xml "$FLOWS"
      - name: Stop the emulators
        if: ${{ always() }}
        run: cd-down -H
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: report
          path: report.xml
