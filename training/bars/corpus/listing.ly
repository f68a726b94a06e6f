% Makes LilyPond list each score's notes and bars in NAME.listing, and engrave nothing.
% Its MIDI files would lose the pickups, the spelling and the voices.

#(define port (open-output-file (string-append (ly:parser-output-name) ".listing")))
#(define (say . fields) (format port "~{~a~^\t~}\n" fields) (force-output port))
#(define (quarters moment) (exact->inexact (* 4 (ly:moment-main moment))))
#(define (now context) (quarters (ly:context-current-moment context)))

#(define numbers (make-hash-table))
#(define (number-of context)
   (or (hashq-ref numbers context) (hashq-set! numbers context (hash-count (const #t) numbers))))

#(define (staff-lister context)
   (make-performer ((initialize self) (number-of context))))

#(define (note-lister context)
   (let ((notes '()) (marks '()))
     (define (mark event)
       (if (ly:in-event-class? event 'tie-event) 'tie (ly:event-property event 'articulation-type)))
     (define (list-note event)
       (let ((pitch (ly:event-property event 'pitch))
             (grace (ly:moment-grace (ly:context-current-moment context))))
         (say "note" (now context)
              (if (zero? grace) (quarters (ly:event-property event 'length)) 0)
              (ly:pitch-notename pitch) (* 2 (ly:pitch-alteration pitch)) (ly:pitch-octave pitch)
              (number-of (ly:context-parent context)) (number-of context)
              (append marks (map mark (ly:event-property event 'articulations))))))
     (make-performer
      (listeners
       ((note-event self event) (set! notes (cons event notes)))
       ((tie-event self event) (set! marks (cons 'tie marks)))
       ((articulation-event self event) (set! marks (cons (mark event) marks))))
      ((stop-translation-timestep self)
       (for-each list-note notes)
       (set! notes '())
       (set! marks '())))))

#(define (time-lister context)
   (make-performer
    (listeners
     ((key-change-event self event)
      (say "key" (* 2 (apply + (map cdr (ly:event-property event 'pitch-alist))))))
     ((tempo-change-event self event)
      (say "words" (markup->string (ly:event-property event 'text "")))))
    ((stop-translation-timestep self)
     (let ((metre (ly:context-property context 'timeSignatureFraction)))
       (say "time" (now context) (quarters (ly:context-property context 'measurePosition))
            (car metre) (cdr metre)
            (quarters (ly:context-property context 'tempoWholesPerMinute)))))))

#(define (list-score score)
   (let* ((midi (find (lambda (output) (eq? 'midi (ly:output-def-lookup output 'output-def-kind)))
                      (ly:score-output-defs score))))
     (when midi
       (say "score")
       (ly:run-translator
        (ly:score-music score)
        #{ \midi { $midi
             \context { \Score \consists #time-lister }
             \context { \Staff \consists #staff-lister }
             \context { \Voice \consists #note-lister } } #}))))

#(define (list-book book)
   (for-each list-book (reverse (ly:book-book-parts book)))
   (for-each list-score (filter ly:score? (reverse (ly:book-scores book)))))

#(define toplevel-score-handler list-score)
#(define toplevel-book-handler list-book)
#(define toplevel-bookpart-handler list-book)
#(define toplevel-music-handler (const #f))
#(define toplevel-text-handler (const #f))
