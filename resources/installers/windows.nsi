; The Windows installer. windows.py prepares its files, and defines VERSION, RUNTIME, OUTPUT and KILOBYTES.
; It writes only in the user's own folders and registry, so it needs no administrator.

Target amd64-unicode
Name "PareLab ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\PareLab"
RequestExecutionLevel user
ManifestDPIAware true

!include MUI2.nsh
!include LogicLib.nsh

!define HOME "$INSTDIR\runtime"
!define ICON "${HOME}\parelab.ico"
; pythonw has no console, and -I keeps any other Python's settings and packages out.
!define PROGRAM "${HOME}\pythonw.exe"
!define ARGUMENTS "-I -m parelab.main"
!define CLASSES "Software\Classes"
!define UNINSTALL "Software\Microsoft\Windows\CurrentVersion\Uninstall\PareLab"

!define MUI_ICON "${RUNTIME}/parelab.ico"
!define MUI_UNICON "${RUNTIME}/parelab.ico"
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_RUN_PARAMETERS "${ARGUMENTS}"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Applies a macro to each kind of file for which "Open with" offers PareLab. Excel and Weka stay the defaults.
!macro EachDataSuffix macro
    !insertmacro ${macro} .arff
    !insertmacro ${macro} .csv
    !insertmacro ${macro} .xlsx
!macroend
!macro Offer suffix
    WriteRegStr HKCU "${CLASSES}\${suffix}\OpenWithProgids" "PareLab.File" ""
!macroend
!macro Withdraw suffix
    DeleteRegValue HKCU "${CLASSES}\${suffix}\OpenWithProgids" "PareLab.File"
!macroend

; Windows locks the files of a running program, so half of it would be left. A locked file cannot be opened to write.
!macro RemoveRuntime
    ${While} ${FileExists} "${HOME}\python3.dll"
        ClearErrors
        FileOpen $0 "${HOME}\python3.dll" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        MessageBox MB_RETRYCANCEL "Close PareLab first." /SD IDCANCEL IDRETRY +2
        Abort
    ${EndWhile}
    RMDir /r "${HOME}"
!macroend

Section Install
    !insertmacro RemoveRuntime
    SetOutPath "${HOME}"
    File /r "${RUNTIME}/*"
    WriteUninstaller "$INSTDIR\uninstall.exe"

    SetOutPath "$DOCUMENTS" ; Where the shortcuts start.
    CreateShortcut "$SMPROGRAMS\PareLab.lnk" "${PROGRAM}" "${ARGUMENTS}" "${ICON}"
    CreateShortcut "$SMPROGRAMS\PareLab Command Prompt.lnk" "$SYSDIR\cmd.exe" '/k set "PATH=${HOME}\bin;%PATH%"'

    WriteRegStr HKCU "${CLASSES}\PareLab.File" "" "PareLab file"
    WriteRegStr HKCU "${CLASSES}\PareLab.File\DefaultIcon" "" "${ICON}"
    WriteRegStr HKCU "${CLASSES}\PareLab.File\Application" "ApplicationName" "PareLab"
    WriteRegStr HKCU "${CLASSES}\PareLab.File\shell\open\command" "" '"${PROGRAM}" ${ARGUMENTS} "%1"'
    WriteRegStr HKCU "${CLASSES}\.parelab" "" "PareLab.File"
    !insertmacro EachDataSuffix Offer

    WriteRegStr HKCU "${UNINSTALL}" "DisplayName" "PareLab"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${UNINSTALL}" "DisplayIcon" "${ICON}"
    WriteRegStr HKCU "${UNINSTALL}" "UninstallString" '"$INSTDIR\uninstall.exe"'
    WriteRegDWORD HKCU "${UNINSTALL}" "EstimatedSize" ${KILOBYTES}

    ; If this fails, the program compiles when it first runs instead.
    DetailPrint "Compiling the solver for this processor. This takes about a minute."
    nsExec::Exec '"${HOME}\python.exe" -I -c "import parelab.gui.documents, parelab.gui.tasks as t; t.warm_up()"'
    Pop $0
SectionEnd

Section Uninstall
    !insertmacro RemoveRuntime
    Delete "$INSTDIR\uninstall.exe"
    RMDir "$INSTDIR" ; Only if it is empty, in case the user keeps files there.
    Delete "$SMPROGRAMS\PareLab.lnk"
    Delete "$SMPROGRAMS\PareLab Command Prompt.lnk"
    DeleteRegKey HKCU "${CLASSES}\PareLab.File"
    DeleteRegKey HKCU "${CLASSES}\.parelab"
    !insertmacro EachDataSuffix Withdraw
    DeleteRegKey HKCU "${UNINSTALL}"
SectionEnd
