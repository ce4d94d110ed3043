;;; Records: a persistent balanced search tree, of which recent versions stay alive.

(import (scheme base) (scheme read) (scheme write))

(define rounds (read))
(define seed (modulo (read) 65537))

(define (random bound)
  (set! seed (modulo (+ (* seed 75) 74) 65537))
  (modulo seed bound))

(define-record-type node
  (make-node key value left right height)
  node?
  (key node-key)
  (value node-value)
  (left node-left)
  (right node-right)
  (height node-height))

(define (height tree) (if tree (node-height tree) 0))

;; A node with the key and value of `model`.
(define (join model left right)
  (make-node (node-key model) (node-value model) left right (+ 1 (max (height left) (height right)))))

(define (balance model left right)
  (let ((tilt (- (height left) (height right))))
    (cond ((> tilt 1)
           (let ((outer (node-left left)) (inner (node-right left)))
             (if (>= (height outer) (height inner))
                 (join left outer (join model inner right))
                 (join inner (join left outer (node-left inner)) (join model (node-right inner) right)))))
          ((< tilt -1)
           (let ((outer (node-right right)) (inner (node-left right)))
             (if (>= (height outer) (height inner))
                 (join right (join model left inner) outer)
                 (join inner (join model left (node-left inner)) (join right (node-right inner) outer)))))
          (else (join model left right)))))

(define (insert tree key value)
  (cond ((not tree) (make-node key value #f #f 1))
        ((< key (node-key tree)) (balance tree (insert (node-left tree) key value) (node-right tree)))
        ((> key (node-key tree)) (balance tree (node-left tree) (insert (node-right tree) key value)))
        (else (make-node key value (node-left tree) (node-right tree) (node-height tree)))))

;; The least node, and the tree without it.
(define (split-least tree)
  (if (node-left tree)
      (let-values (((least rest) (split-least (node-left tree))))
        (values least (balance tree rest (node-right tree))))
      (values tree (node-right tree))))

(define (remove tree key)
  (cond ((not tree) #f)
        ((< key (node-key tree)) (balance tree (remove (node-left tree) key) (node-right tree)))
        ((> key (node-key tree)) (balance tree (node-left tree) (remove (node-right tree) key)))
        ((not (node-right tree)) (node-left tree))
        (else
         (let-values (((least rest) (split-least (node-right tree))))
           (balance least (node-left tree) rest)))))

(define (fold-tree combine total tree)
  (if tree
      (fold-tree combine (combine (fold-tree combine total (node-left tree)) tree) (node-right tree))
      total))

(define versions (make-vector 64 #f))

(define (churn tree round)
  (do ((count 0 (+ count 1))
       (tree tree (let ((key (random 60000)))
                    (if (= (modulo count 3) 0) (remove tree key) (insert tree key (list round count))))))
      ((= count 4000) tree)
    (when (= (modulo count 500) 0)
      (vector-set! versions (random 64) tree))))

(define (digest total node)
  (modulo (+ (* total 31) (node-key node) (cadr (node-value node))) 1000003))

(do ((round 0 (+ round 1))
     (tree #f (churn tree round)))
    ((= round rounds)
     (write (list 'height (height tree) 'digest (fold-tree digest (height (vector-ref versions 0)) tree)))
     (newline)))
