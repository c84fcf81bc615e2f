#!/bin/sh
# Builds dist/PareLab.app, which holds Python and every library, for the kind of Mac that it is run on.
#     sh resources/run.sh sh resources/installers/macos.sh
# UNTESTED: it has never been run on a Mac. The app is not signed, so another Mac will ask before opening it.
set -eu
checkout=$(cd "$(dirname "$0")/../.." && pwd)
contents=$checkout/dist/PareLab.app/Contents
rm -rf "$checkout/dist/PareLab.app"
mkdir -p "$contents/MacOS" "$contents/Resources"
cd "$checkout"

# uv's own builds of Python work wherever they are moved to.
uv python install --no-bin 3.15
python=$(uv python find --managed-python --system 3.15)
cp -RL "$(dirname "$python")/.." "$contents/Resources/python"
MACOSX_DEPLOYMENT_TARGET=13.0 uv pip install --break-system-packages --python "$contents/Resources/python/bin/python3" .
sips --setProperty format icns --resampleHeightWidth 512 512 resources/icon.svg --out "$contents/Resources/icon.icns"

cat >"$contents/MacOS/PareLab" <<'END'
#!/bin/sh
exec "$(dirname "$0")/../Resources/python/bin/python3" -I -m parelab.main "$@"
END
chmod +x "$contents/MacOS/PareLab"

for entry in CFBundleName:PareLab CFBundleExecutable:PareLab CFBundleIdentifier:parelab.explorer \
    CFBundleIconFile:icon CFBundlePackageType:APPL LSMinimumSystemVersion:13.0; do
    /usr/libexec/PlistBuddy -c "Add :${entry%:*} string ${entry#*:}" "$contents/Info.plist"
done
echo "Built dist/PareLab.app"
